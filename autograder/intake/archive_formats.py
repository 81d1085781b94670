"""Listing and reading zip, tar, 7z and RAR. No library here chooses a path or makes a link."""

import copy
import io
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple

from autograder.course.files import encoding_of_names
from autograder.intake.refusals import (
    NO_RAR_READER,
    PASSWORD,
    TOO_LARGE,
    TOO_MANY_ENTRIES,
    OverLimit,
    Refused,
)

if TYPE_CHECKING:
    import tarfile
    import zipfile

CHUNK = 2**16
UNDECODED = re.compile("[\udc80-\udcff]")
# ASCII, with the punctuation and the everyday characters of GB 2312.
CHINESE_NAMES = re.compile(rb"(?:[\x00-\x7f]|[\xa1\xa3\xb0-\xf7][\xa1-\xfe])*+")
ZIP_DEFLATE64 = 9
ZIP_ENCRYPTED_FLAG = 0x1
ZIP_UTF8_FLAG = 0x800

Targets = dict[int, Path]  # a member's place in the listing -> the file to write
# "clutter" is a folder that is left out, and "escape" a path that leads out of the archive.
Kind = Literal["file", "folder", "link", "clutter", "escape", "unreadable"]


class Ceiling(NamedTuple):
    """The most that a reader may go through, counting what is then left out."""

    entries: int
    size: int

    def check(self, entries: int, size: int = 0) -> None:
        if entries > self.entries:
            raise OverLimit(TOO_MANY_ENTRIES)
        if size > self.size:
            raise OverLimit(TOO_LARGE)


class Listed(NamedTuple):
    name: str
    size: int
    kind: Kind


def _kind(folder: bool, link: bool) -> Kind:
    return "link" if link else "folder" if folder else "file"


def decode_names(names: list[bytes]) -> list[str]:
    """Names in an unknown encoding, read together since one alone is too short to tell by."""
    # A folder's name counts once, however many files it holds.
    odd = dict.fromkeys(part for name in names if not name.isascii() for part in name.split(b"/"))
    encoding = _encoding_of(b"\n".join(odd)) if odd else "ascii"
    return [_spell_out(name.decode(encoding, "surrogateescape")) for name in names]


def _encoding_of(names: bytes) -> str:
    """A few Chinese names are too little for statistics, but little else has their form."""
    encoding = encoding_of_names(names)
    return "gb18030" if encoding != "utf-8" and CHINESE_NAMES.fullmatch(names) else encoding


def _spell_out(name: str) -> str:
    """Bytes that fit no letter become %XX, so that names which differ stay different."""
    return name if name.isascii() else UNDECODED.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:X}", name)


class Metered:
    """A file that refuses a huge read, which is how a bomb in an archive's index goes off."""

    def __init__(self, file: IO[bytes], most: int) -> None:
        self._file, self._most = file, most
        self.last = b""
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1) -> bytes:
        if size > self._most:
            raise OverLimit(TOO_MANY_ENTRIES)
        self.last = self._file.read(size)
        return self.last


def _copy(source: IO[bytes], target: Path, chunk: int = CHUNK) -> None:
    with source, target.open("xb") as out:
        while data := source.read(chunk):
            out.write(data)


class ZipReader:
    def __init__(self, path: Path, ceiling: Ceiling) -> None:
        import zipfile

        self._file = path.open("rb")
        try:
            metered: Any = Metered(self._file, ceiling.entries * 200 + CHUNK)
            self._zip = zipfile.ZipFile(metered)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def listing(self) -> list[Listed]:
        infos = self._zip.infolist()
        # Without the UTF-8 flag, zipfile took the bytes for cp437.
        raw = [
            b"" if info.flag_bits & ZIP_UTF8_FLAG else info.orig_filename.encode("cp437")
            for info in infos
        ]
        listing = []
        for decoded, info in zip(decode_names(raw), infos, strict=True):
            name = _with_slashes(decoded or info.orig_filename)
            kind = _kind(name.endswith("/"), stat.S_ISLNK(info.external_attr >> 16))
            listing.append(Listed(name, info.file_size, kind))
        return listing

    def extract(self, targets: Targets) -> None:
        import zipfile

        for index, target in targets.items():
            info = self._zip.infolist()[index]
            if info.flag_bits & ZIP_ENCRYPTED_FLAG:
                raise Refused(PASSWORD)
            # zipfile bounds the output of a read for deflate alone. LZMA's ratio is modest.
            if info.compress_type == zipfile.ZIP_BZIP2:
                raise NotImplementedError
            if info.compress_type == ZIP_DEFLATE64:
                self._inflate64(info, target)
            else:
                chunk = 4096 if info.compress_type == zipfile.ZIP_LZMA else CHUNK
                _copy(self._zip.open(info), target, chunk)

    def _inflate64(self, info: "zipfile.ZipInfo", target: Path) -> None:
        """Windows Explorer packs large folders with Deflate64, which zipfile lacks."""
        import zipfile

        from inflate64 import Inflater

        # Told that the member is stored and has no checksum, zipfile hands over its packed bytes.
        packed = copy.copy(info)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
        del packed.CRC
        inflater, checksum = Inflater(), 0
        with self._zip.open(packed) as source, target.open("xb") as out:
            # A kilobyte cannot swell past a few dozen megabytes.
            while out.tell() <= info.file_size and (chunk := source.read(1024)):
                data = inflater.inflate(chunk)
                checksum = zlib.crc32(data, checksum)
                out.write(data)
            if (out.tell(), checksum) != (info.file_size, info.CRC):
                raise zipfile.BadZipFile(info.filename)


def _with_slashes(name: str) -> str:
    """Some Windows archivers part a path with backslashes. Beside a slash, one is a letter."""
    return name if "/" in name.rstrip("/") else name.replace("\\", "/")


@contextmanager
def _tar(path: Path) -> Iterator["tarfile.TarFile"]:
    import bz2
    import gzip
    import lzma
    import tarfile

    with path.open("rb") as file:
        start = file.read(3)
    openers: dict[bytes, Callable[..., Any]] = {
        b"\x1f\x8b\x08": gzip.open,
        b"BZh": bz2.open,
        b"\xfd7z": lzma.open,
    }
    with openers.get(start, open)(path, "rb") as stream:
        metered: Any = Metered(stream, CHUNK)
        with tarfile.open(fileobj=metered, mode="r:", encoding="utf-8") as archive:
            yield archive
        # tarfile stops quietly at a bad header, and short of the compression's checksum.
        if metered.last != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError
        stream.read(16 * CHUNK)


def list_tar(path: Path, ceiling: Ceiling) -> list[Listed]:
    infos = []
    with _tar(path) as archive:
        for info in archive:
            infos.append(info)
            ceiling.check(len(infos), info.offset_data + info.size)
    names = decode_names([info.name.encode(errors="surrogateescape") for info in infos])
    return [
        Listed(name, max(info.size, 0), _kind(info.isdir(), not (info.isdir() or info.isreg())))
        for name, info in zip(names, infos, strict=True)
    ]


def extract_tar(path: Path, targets: Targets) -> None:
    with _tar(path) as archive:
        for index, info in enumerate(archive):
            if index in targets and (source := archive.extractfile(info)):
                _copy(source, targets[index], CHUNK // 2)


@contextmanager
def _seven_zip(path: Path) -> Iterator[Any]:
    import py7zr

    try:
        with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
            if archive.needs_password():
                raise Refused(PASSWORD)
            yield archive
    except py7zr.PasswordRequired as error:
        raise Refused(PASSWORD) from error
    except py7zr.UnsupportedCompressionMethodError as error:
        raise NotImplementedError from error


def list_7z(path: Path, ceiling: Ceiling) -> list[Listed]:
    with _seven_zip(path) as archive:
        found = [
            Listed(f.filename, f.uncompressed, _kind(f.is_directory, f.is_symlink or f.is_junction))
            for f in archive.files
        ]
    ceiling.check(len(found), sum(member.size for member in found))
    return found


def extract_7z(path: Path, targets: Targets) -> None:
    class Writer(io.BufferedWriter):
        def seek(self, offset: int, whence: int = 0) -> int:
            return 0

    class Factory:
        def create(self, filename: str) -> Writer:
            if opened:
                opened.pop().close()
            opened.append(Writer(io.FileIO(by_name[PurePosixPath(filename)], "xb")))
            return opened[0]

    opened: list[Writer] = []
    with _seven_zip(path) as archive:
        names = archive.getnames()
        by_name = {PurePosixPath(names[index]): target for index, target in targets.items()}
        try:
            archive.extract(targets=[names[index] for index in targets], factory=Factory())
        finally:
            if opened:
                opened.pop().close()


def _rar_headers(path: Path) -> Iterator[Any]:
    # The reader is not installed where it has no wheel, as on Linux for arm64.
    if find_spec("unrar") is None:
        raise Refused(NO_RAR_READER)
    from unrar.cffi import unrarlib as rar

    end_of_archive, no_password, encrypted = 10, 22, 4
    try:
        with rar.RarArchive.open_for_processing(path) as archive:
            # The library's own loop would take a damaged header for the end.
            while not (code := rar.RARReadHeaderEx(archive.handle, data := rar.RARHeaderDataEx())):
                if data.Flags & encrypted:
                    raise Refused(PASSWORD)
                yield rar.RarHeader(archive, data)
    except rar.BadRarPassword as error:
        raise Refused(PASSWORD) from error
    if code != end_of_archive:
        raise Refused(PASSWORD) if code == no_password else ValueError(code)


def _rar_size(header: Any) -> int:
    return int(header.UnpSize + (header.UnpSizeHigh << 32))


def list_rar(path: Path, ceiling: Ceiling) -> list[Listed]:
    found, total, is_folder = [], 0, 0x20
    for header in _rar_headers(path):
        kind = _kind(header.Flags & is_folder, header.headerDataEx.RedirType)
        found.append(Listed(header.FileNameW, _rar_size(header), kind))
        total += found[-1].size
        ceiling.check(len(found), total)  # before the skip, which unpacks a solid archive
        header.skip()
    return found


def extract_rar(path: Path, targets: Targets) -> None:
    for index, header in enumerate(_rar_headers(path)):
        if index in targets:
            _write_rar_member(header, targets[index])
        else:
            header.skip()


def _write_rar_member(header: Any, target: Path) -> None:
    faults: list[OSError] = []

    def write(data: bytes) -> None:
        # An exception cannot cross UnRAR's own code, and a full disk must not pass for damage.
        try:
            out.write(data)
        except OSError as error:
            faults[:] = [error]

    with target.open("xb") as out:
        header.test(write)
        if faults:
            raise faults[0]
        if out.tell() != _rar_size(header):
            raise ValueError(header.FileNameW)


def stream_readers(
    start: bytes,
) -> tuple[Callable[[Path, Ceiling], list[Listed]], Callable[[Path, Targets], None]] | None:
    """How to list and extract the archive that starts with these bytes, unless it is a zip."""
    if start.startswith(b"Rar!"):
        return list_rar, extract_rar
    if start.startswith(b"7z\xbc\xaf"):
        return list_7z, extract_7z
    if start.startswith((b"\x1f\x8b", b"BZh", b"\xfd7z")) or start[257:262] == b"ustar":
        return list_tar, extract_tar
    return None
