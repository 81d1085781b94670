"""Students' PDF and Word reports, turned into pictures and plain HTML that can run no script.

The libraries that read them work in a process of their own, so a file that hangs or crashes one
costs that file's preview and nothing more.
"""

import io
import multiprocessing
import re
import signal
import sys
import threading
import zipfile
from collections.abc import Callable
from multiprocessing.pool import Pool
from pathlib import Path
from typing import TypeVar, cast

T = TypeVar("T")

MAX_SECONDS = 20
MAX_MEMORY_MB = 2048
MAX_UNPACKED_MB = 200
MAX_PAGES = 200
PAGE_PIXELS = 1800
REMEMBERED = 40
PICTURE_ADDRESS = re.compile(r"data:image/(png|jpeg|gif|webp|bmp);base64,")
# Word's equations, and how their parts are written on one line.
EQUATION = re.compile(rb"<m:oMath[ >].*?</m:oMath>", re.DOTALL)
EQUATION_PART = re.compile(rb"<m:t(?: [^>]*)?>([^<]*)|<(/?m:\w+)>")
EQUATION_SIGNS = {
    b"m:num": b"(",
    b"/m:num": b")",
    b"m:den": b"/(",
    b"/m:den": b")",
    b"m:sup": b"^(",
    b"/m:sup": b")",
    b"m:sub": b"_(",
    b"/m:sub": b")",
    b"m:rad": "√(".encode(),
    b"/m:rad": b")",
    b"m:d": b"(",
    b"/m:d": b")",
    b"m:nary": "∑".encode(),
}


class Unshowable(Exception):
    """The file is damaged, locked, of another kind, or too slow to read."""


class Converter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pool: Pool | None = None
        self._done: dict[object, object] = {}

    def run(
        self,
        convert: Callable[..., T],
        path: Path,
        *arguments: int,
        abandoned: Callable[[], bool] | None = None,
    ) -> T:
        """Jobs take turns. One that is `abandoned` by the time of its turn is not done."""
        status = path.stat()
        job = (convert, path, status.st_mtime_ns, status.st_size, arguments)
        with self._lock:
            if abandoned and abandoned():
                raise Unshowable
            if job not in self._done:
                self._done[job] = self._convert(convert, path, arguments)
            result = self._done[job]
            if len(self._done) > REMEMBERED:
                del self._done[next(iter(self._done))]
        if result is None:
            raise Unshowable
        return cast(T, result)

    def _convert(
        self, convert: Callable[..., T], path: Path, arguments: tuple[int, ...]
    ) -> T | None:
        self._pool = self._pool or multiprocessing.get_context("spawn").Pool(1, _start_worker)
        try:
            return self._pool.apply_async(_attempt, (convert, path, arguments)).get(MAX_SECONDS)
        except multiprocessing.TimeoutError:
            self.close()
            return None

    def close(self) -> None:
        if self._pool:
            self._pool.terminate()
            self._pool = None


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MB << 20, MAX_MEMORY_MB << 20))


def _attempt(convert: Callable[..., T], path: Path, arguments: tuple[int, ...]) -> T | None:
    try:
        # With the bytes in hand, no file stays open to hinder a regrade on Windows.
        return convert(path.read_bytes(), *arguments)
    except Exception:
        # A damaged file can make these libraries raise anything at all.
        return None


def pdf_page_sizes(content: bytes) -> list[tuple[int, int]]:
    import pypdfium2

    pdf = pypdfium2.PdfDocument(content)
    sizes = (pdf.get_page_size(number) for number in range(min(len(pdf), MAX_PAGES + 1)))
    return [(round(width), round(height)) for width, height in sizes]


def pdf_page(content: bytes, number: int) -> bytes:
    """One page, counted from 0, as a JPEG."""
    import pypdfium2

    page, picture = pypdfium2.PdfDocument(content)[number], io.BytesIO()
    bitmap = page.render(scale=PAGE_PIXELS / max(page.get_size()))
    bitmap.to_pil().convert("RGB").save(picture, "JPEG", quality=88)
    return picture.getvalue()


def word_html(content: bytes) -> str:
    import mammoth
    import nh3

    html = mammoth.convert_to_html(_with_plain_equations(content), include_embedded_style_map=False)
    return nh3.clean(
        html.value,
        tags=nh3.ALLOWED_TAGS - {"a", "area", "map"},
        attributes={"img": {"src", "alt"}, "td": {"colspan", "rowspan"}, "th": {"colspan"}},
        url_schemes={"data"},
        attribute_filter=_own_pictures_only,
    )


def _own_pictures_only(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not PICTURE_ADDRESS.match(value) else value


def _with_plain_equations(content: bytes) -> io.BytesIO:
    """The converter drops equations without a trace, so they are made text first."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(plain, "w") as target:
        if sum(entry.file_size for entry in source.infolist()) > MAX_UNPACKED_MB << 20:
            raise Unshowable
        for name in source.namelist():
            part = source.read(name)
            if name.endswith(".xml"):
                part = re.sub(rb"</?m:oMathPara(?: [^>]*)?>", b"", EQUATION.sub(_as_text, part))
            target.writestr(name, part)
    return plain


def _as_text(equation: re.Match[bytes]) -> bytes:
    parts = EQUATION_PART.findall(equation[0])
    line = b"".join(text or EQUATION_SIGNS.get(tag, b"") for text, tag in parts)
    return b'<w:r><w:t xml:space="preserve">%s</w:t></w:r>' % line
