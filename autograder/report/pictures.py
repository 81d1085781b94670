"""The pictures that a written answer shows. Only the hand-in's own files are ever read."""

import base64
import binascii
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

MAX_PICTURES = 20
MAX_PICTURE_MB = 10
# SVG is absent: it can hold script, and can name other files.
SIGNATURES = {
    "png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "jpg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8[79]a"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
MARKDOWN_IMAGE = (
    r"!\[[^\]\n]{0,300}\]\(<?(?P<target>[^\n\"<>]{1,300}?\.\w{3,4})>?(?: +\"[^\"\n]{0,300}\")?\)"
)
HTML_IMAGE = r"<img\s[^<>]{0,300}?src=[\"'](?P<src>[^\"'\n]{1,300})[\"'][^<>]{0,300}>"
IMAGE = re.compile(f"{MARKDOWN_IMAGE}|{HTML_IMAGE}")


@dataclass(frozen=True)
class Picture:
    name: str
    content: bytes
    # png, jpg, gif or webp, as its content shows.
    kind: str
    # The text in the answer that asks for it.
    reference: str


def pictures_in(
    text: str, beside: Path, own_files: list[Path], attachments: Mapping[str, str]
) -> Iterator[Picture]:
    """The pictures that `text` names: among `own_files`, or `attachments` in base64 by name."""
    for image in list(IMAGE.finditer(text))[:MAX_PICTURES]:
        target = unquote(image["target"] or image["src"]).replace("\\", "/")
        if target.startswith("attachment:"):
            target = target.removeprefix("attachment:")
            content = _decoded(attachments.get(target, ""))
        else:
            content = _content(file_meant(target, beside, own_files))
        for kind, signature in SIGNATURES.items():
            if signature.match(content) and len(content) <= MAX_PICTURE_MB * 1e6:
                yield Picture(posixpath.basename(target), content, kind, image[0])


def file_meant(target: str, beside: Path, own_files: list[Path]) -> Path | None:
    """The file at `target`, or else the one of that name: an LMS flattens folders."""
    wanted = posixpath.normpath(posixpath.join(beside.as_posix(), target)).casefold()
    name = posixpath.basename(wanted)
    namesakes = [path for path in own_files if path.name.casefold() == name]
    exact = [path for path in namesakes if posixpath.normpath(path.as_posix()).casefold() == wanted]
    found = exact or namesakes
    return found[0] if len(found) == 1 else None


def _content(path: Path | None) -> bytes:
    if path is None or path.stat().st_size > MAX_PICTURE_MB * 1e6:
        return b""
    return path.read_bytes()


def _decoded(attachment: str) -> bytes:
    try:
        return base64.b64decode(attachment)
    except (binascii.Error, ValueError):
        return b""
