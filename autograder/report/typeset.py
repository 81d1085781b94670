"""Fill the Typst template, as HTML and as PDF."""

import functools
import re
import unicodedata
from pathlib import Path
from typing import Any

import msgspec
import typst

from autograder.course.errors import UserError
from autograder.wording import N_, _

NO_CHINESE_FONT = N_(
    "report.pdf was not written, because no font here has Chinese characters; report.html is "
    "complete. Install the font Noto Sans CJK SC (`sudo apt install fonts-noto-cjk`, or from "
    "https://github.com/notofonts/noto-cjk) and run again."
)
PACKAGE_FOLDER = "autograder/report/1.0.0"
PACKAGE_FILES = {
    "typst.toml": b'[package]\nname = "report"\nversion = "1.0.0"\nentrypoint = "data.typ"\n',
    "data.typ": b'#let record = json("record.json")\n#let svgs = json("figures.json")\n',
}


@functools.cache
def fonts(template: Path) -> typst.Fonts:
    """The system's fonts and the template's. One of matplotlib's would draw boxes for anything."""
    return typst.Fonts(font_paths=[template])


class Typesetter:
    """Typesets one report. Its data lies in `scratch`, as a package that lab.typ imports.

    Typst remembers the layout of each paragraph and table, and most recur throughout a class.
    Data that is given as `sys.inputs` would make it forget them all.
    """

    def __init__(
        self, main: Path, record: dict[str, Any], figures: dict[str, str], scratch: Path
    ) -> None:
        self._main, self._template, self._scratch = main, main.parents[1], scratch
        self._record, self._figures = msgspec.json.encode(record).decode(), figures
        self._is_chinese = record["language"] == "zh"
        self._compiler = self._compiler_for(self._record)

    def html(self) -> bytes:
        try:
            page = _document(self._compiler.compile(format="html"))
        except typst.TypstError as error:
            raise _template_fault(error) from error
        # Browsers draw a combining macron beside its letter, and an overline above it.
        return page.replace("\N{COMBINING MACRON}</mo>".encode(), "\N{OVERLINE}</mo>".encode())

    def pdf(self) -> tuple[bytes, str]:
        """The PDF, and the characters that no font has, which it spells out as [U+1F996]."""
        try:
            return _as_pdf(self._compiler), ""
        except typst.TypstError:
            wording = self._main.read_text("utf-8") if self._is_chinese else ""
            absent = _without_font(self._template, self._record + wording)
        lacks_chinese = any(unicodedata.name(c, "").startswith("CJK UNIFIED") for c in absent)
        if lacks_chinese and _without_font(self._template, "实验"):
            raise UserError(_(NO_CHINESE_FONT))
        spelt_out = self._record.translate({ord(c): f"[U+{ord(c):04X}]" for c in absent})
        try:
            return _as_pdf(self._compiler_for(spelt_out)), absent
        except typst.TypstError as error:
            raise _template_fault(error) from error

    def _compiler_for(self, record: str) -> typst.Compiler:
        # As JSON, never as markup, a student's words stay text.
        files = {"record.json": record.encode(), "figures.json": msgspec.json.encode(self._figures)}
        package = self._scratch / PACKAGE_FOLDER
        package.mkdir(parents=True, exist_ok=True)
        for name, content in (PACKAGE_FILES | files).items():
            (package / name).write_bytes(content)
        inputs = {}
        # A course's template from version 0.1 reads its data there.
        if any(b"sys.inputs" in path.read_bytes() for path in self._template.rglob("*.typ")):
            inputs = {f"figure:{name}": svg for name, svg in self._figures.items()}
            inputs["report"] = record
        return typst.Compiler(
            self._main,
            root=self._template,
            font_paths=fonts(self._template),
            sys_inputs=inputs,
            package_path=self._scratch,
        )


def _as_pdf(compiler: typst.Compiler) -> bytes:
    # PDF/A forbids a missing glyph, which would otherwise be printed as a box.
    return _document(compiler.compile(format="pdf", pdf_standards="a-2b"))


def _document(output: bytes | list[bytes] | None) -> bytes:
    assert isinstance(output, bytes), "only pictures come as one file a page"
    return output


def _without_font(template: Path, text: str) -> str:
    """Typst reports one missing glyph a source line, so each character gets a line."""
    characters = sorted(character for character in set(text) if not character.isascii())
    probe = "".join(f'#"\\u{{{ord(character):x}}}" \\\n' for character in characters)
    try:
        typst.compile(probe.encode(), font_paths=fonts(template), pdf_standards="a-2b")
    except typst.TypstError as error:
        lines = {int(line) for line in re.findall(r"\.typ:(\d+):", error.diagnostic)}
        return "".join(characters[line - 1] for line in sorted(lines))
    return ""


def _template_fault(error: typst.TypstError) -> UserError:
    places = re.findall(r"[^\s]+\.typ:\d+", error.diagnostic)
    where = ", ".join(dict.fromkeys(places[:1] + places[-1:])) or "report.typ"
    return UserError(
        _("The report could not be typeset at {where}: {error}.", where=where, error=error.message)
    )
