"""The code of a MATLAB live script (.mlx), which is a zip that holds a Word document."""

import io
import zipfile
import zlib
from xml.etree import ElementTree

DOCUMENT = "matlab/document.xml"
MAX_DOCUMENT_MB = 20
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ElementTree.ParseError)


def code_of(data: bytes) -> str:
    """Its paragraphs of code, one after another. Raises ValueError if it is damaged."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(DOCUMENT) as file:
            # One that is larger is cut short, and so does not parse.
            document = ElementTree.fromstring(file.read(MAX_DOCUMENT_MB << 20))
    except DAMAGE as error:
        raise ValueError(error) from error
    return "\n".join(
        "".join(text.text or "" for text in paragraph.iter(f"{WORD}t"))
        for paragraph in document.iterfind(f"{WORD}body/{WORD}p")
        if paragraph.find(f"{WORD}pPr/{WORD}pStyle[@{WORD}val='code']") is not None
    )
