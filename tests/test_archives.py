"""A bad archive costs its own student a row for attention, and nobody else anything."""

import io
import os
import random
import struct
import tarfile
import zipfile
import zlib
from contextlib import closing

import inflate64
import pytest
from downloads import (
    PACKERS,
    RIGHT,
    files_of,
    notes_on,
    rarred,
    seven_zipped,
    take,
    tarred,
    why_held,
    write,
    zipped,
)

from autograder.course.errors import UserError
from autograder.intake import archive_formats, archives, helper, unpacking
from autograder.intake.refusals import Refused

ONE = {"rms.py": b"one"}


def beside_others(tmp_path, name, content, download="class"):
    students, _ = take(tmp_path, {name: content, "a/rms.py": "one", "z/rms.py": "one"}, download)
    for other in (students.pop("a"), students.pop("z")):
        assert (why_held(other), files_of(other)) == ("", ONE)
    assert not [path for path in (tmp_path / "scratch").rglob("*") if path.is_symlink()]
    (student,) = students.values()
    return student


def patched(archive, offset, value):
    """A zip with one field of its first directory entry changed."""
    at = archive.index(b"PK\x01\x02") + offset
    return archive[:at] + value + archive[at + len(value) :]


def special(kind, target=""):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


def zip_with_link(name, target):
    buffer = io.BytesIO(zipped(ONE))
    with zipfile.ZipFile(buffer, "a") as archive:
        info = zipfile.ZipInfo(name)
        info.external_attr = 0o120777 << 16
        archive.writestr(info, target)
    return buffer.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("pack", PACKERS.values())
def test_the_content_decides_the_format(tmp_path, pack):
    files = {**RIGHT, "空/empty.txt": b""}
    assert files_of(beside_others(tmp_path, "x.zip", pack(files))) == files


@pytest.mark.parametrize("mode", ["w", "w:bz2", "w:xz"])
def test_other_tars(tmp_path, mode):
    assert files_of(beside_others(tmp_path, "x.tar", tarred(RIGHT, mode))) == RIGHT


@pytest.mark.parametrize("pack", [zipped, tarred, rarred])
@pytest.mark.parametrize("path", ["../a/rms.py", "b/../../../../out.py", "{}/out.py", "C:/out.py"])
def test_no_path_leads_outside(tmp_path, pack, path):
    student = beside_others(tmp_path, "x.zip", pack({**ONE, path.format(tmp_path): "bad"}))
    # UnRAR hands some of these over already made harmless.
    assert "outside" in why_held(student) or (
        pack is rarred and b"bad" in files_of(student).values()
    )
    assert all(student.folder in path.parents for path in tmp_path.rglob("out.py"))


def test_a_path_in_the_class_archive_cannot_reach_another_student(tmp_path):
    assert "outside" in why_held(beside_others(tmp_path, "x/../a/rms.py", "bad", "class.zip"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "archive",
    [
        lambda name: zip_with_link(name, "../../a/rms.py"),
        lambda name: tarred({**ONE, name: special(tarfile.SYMTYPE, "../../a/rms.py")}),
        lambda name: tarred({**ONE, name: special(tarfile.LNKTYPE, "rms.py")}),
        lambda name: tarred({**ONE, name: special(tarfile.FIFOTYPE)}),
    ],
)
def test_links_are_left_out(tmp_path, archive):
    student = beside_others(tmp_path / "1", "x.zip", archive("data"))
    assert (files_of(student), notes_on(student)) == (ONE, "Links in x.zip were left out: 1.")
    assert "link" in why_held(beside_others(tmp_path / "2", "x.zip", archive("normalEqn.py")))


def test_a_link_in_a_rar(tmp_path):
    archive = rarred({"rms.py": ""}, extra=b"\x05\x01\x00\x04../a")
    assert "link" in why_held(beside_others(tmp_path, "x.rar", archive))


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_in_a_folder_are_not_followed(tmp_path):
    (tmp_path / "class/x").mkdir(parents=True)
    (tmp_path / "class/x/peek").symlink_to("../a")
    (tmp_path / "class/y").symlink_to("a")
    assert files_of(beside_others(tmp_path, "x/rms.py", "mine")) == {"rms.py": b"mine"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "archive",
    [
        lambda: patched(zipped(ONE), 8, b"\x01"),
        lambda: seven_zipped(ONE, password="secret"),
        lambda: seven_zipped(ONE, password="secret", header_encryption=True),
        lambda: rarred(ONE, extra=b"\x01\x00\x00\x0f" + bytes(32)),
    ],
)
def test_passwords(tmp_path, archive):
    assert "password" in why_held(beside_others(tmp_path, "x.zip", archive()))


@pytest.mark.slow
@pytest.mark.parametrize("pack", [*PACKERS.values(), lambda files: tarred(files, "w")])
def test_damage_never_passes_for_a_smaller_handin(tmp_path, pack):
    rng, whole = random.Random(1), pack(RIGHT)
    files = {f"cut{n}.zip": whole[: rng.randrange(len(whole))] for n in range(30)}
    if b"ustar" not in whole:  # a plain tar has no checksum of its files
        for n in range(60):
            at = rng.randrange(len(whole))
            files[f"flip{n}.zip"] = whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :]
    else:
        files["between.zip"] = whole[: whole.index(b"gradientDescent.py\0")]
    students, _ = take(tmp_path, files)
    assert len(students) == len(files)
    assert [
        s.student.id for s in students.values() if not why_held(s) and files_of(s) != RIGHT
    ] == []


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else ONE)


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        (lambda: patched(zipped(ONE), 24, struct.pack("<I", 2**31)), "256 MB"),
        (lambda: patched(zipped({"a.py": bytes(2**24)}), 24, struct.pack("<I", 9)), "damaged"),
        (lambda: rarred(ONE, claimed_size=2**40), "size limit"),
        (lambda: zipped(dict.fromkeys(map(str, range(5001)), "")), "5,000 files"),
        (lambda: zipped({f"{n}.zip": zipped(ONE) for n in range(101)}), "100 archives"),
        (lambda: nested(5), "nests archives"),
        (lambda: zipped({"a/" * 2000 + "rms.py": ""}), "nests folders"),
        (lambda: tarred({"a" * 2**20: ""}), "limit"),
        (lambda: zipped(ONE, compression=zipfile.ZIP_BZIP2), "compression"),
    ],
)
def test_limits(tmp_path, archive, reason):
    student = beside_others(tmp_path, "x.zip", archive())
    assert reason in why_held(student)
    assert student.folder is None


def test_nesting_up_to_the_limit(tmp_path):
    assert files_of(beside_others(tmp_path, "x.zip", nested(4))) == ONE


@pytest.mark.parametrize("download", ["class", "class.zip", "class.tar.gz"])
def test_a_large_file_in_the_download_refuses_only_its_owner(tmp_path, monkeypatch, download):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 2**20)
    assert "1 MB" in why_held(beside_others(tmp_path, "x/rms.py", bytes(2**21), download))


def test_limits_count_across_nested_archives(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 2**20)
    archive = zipped({f"{n}.zip": zipped({"a.py": bytes(2**19)}) for n in range(3)})
    assert "1 MB" in why_held(beside_others(tmp_path, "x.zip", archive))


@pytest.mark.slow
def test_the_helper_is_stopped_past_its_limit_and_starts_again(tmp_path, monkeypatch):
    path = tmp_path / "x.7z"
    path.write_bytes(seven_zipped(ONE))
    with closing(helper.Helper()) as process:
        with monkeypatch.context() as patch, pytest.raises(Refused, match="memory"):
            patch.setattr(helper, "MAX_MEMORY", 1)
            archives.open_archive(path, unpacking.STUDENT_CEILING, process)
        opened = archives.open_archive(path, unpacking.STUDENT_CEILING, process)
    assert [member.parts for member in opened.members] == [("rms.py",)]


def test_names_that_windows_or_macos_would_merge_or_refuse(tmp_path):
    names = ["a.py", "A.py", "a.py/b.py", "con.py", "b:c?.py", "d./e.py", "长" * 200 + ".py"]
    files = files_of(beside_others(tmp_path, "x.zip", zipped({name: name for name in names})))
    assert sorted(content.decode() for content in files.values()) == sorted(names)
    assert len({name.lower() for name in files}) == len(names)
    assert {"_con.py", "b_c_.py", "d_/e.py"} <= files.keys()


def deflated64(name, content):
    packer = inflate64.Deflater()
    archive = zipped({name: packer.deflate(content) + packer.flush()}, None, zipfile.ZIP_STORED)
    archive = patched(archive, 10, struct.pack("<H", 9))
    archive = patched(archive, 16, struct.pack("<I", zlib.crc32(content)))
    return patched(archive, 24, struct.pack("<I", len(content)))


def test_deflate64(tmp_path):
    rng = random.Random(0)
    # Long runs are where Deflate64 parts from plain deflate.
    content = rng.randbytes(5_000) + bytes(200_000) + rng.randbytes(5_000)
    whole = deflated64("rms.py", content)
    with pytest.raises((zlib.error, zipfile.BadZipFile)):
        zipfile.ZipFile(io.BytesIO(patched(whole, 10, b"\x08"))).read("rms.py")
    files = {"whole.zip": whole, "bomb.zip": patched(whole, 24, struct.pack("<I", 9))}
    for n, at in enumerate(rng.sample(range(40, len(whole) - 100), 30)):
        files[f"flip{n}.zip"] = whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :]
    students, _ = take(tmp_path, files)
    assert files_of(students.pop("whole")) == {"rms.py": content}
    assert all("damaged" in why_held(student) for student in students.values())


@pytest.mark.parametrize("archive", [b"version https://git-lfs", zipped(RIGHT)[:-9], nested(5)])
@pytest.mark.parametrize("path", ["data/set.zip", "dataset.zip"])
def test_an_archive_of_data_that_cannot_be_unpacked_is_only_listed(tmp_path, path, archive):
    student = beside_others(tmp_path, "x", {**ONE, path: archive})
    assert (files_of(student), student.is_held, student.unread) == (ONE, False, [])
    assert ".zip" in notes_on(student)


def test_any_other_broken_archive_may_hold_the_answer(tmp_path):
    # The last member's checksum fails, after the others were written.
    archive = zipped({**RIGHT, "last.py": "right"}, None, zipfile.ZIP_STORED)
    archive = b"wrong".join(archive.rsplit(b"right", 1))
    student = beside_others(tmp_path, "x", {**ONE, "final.zip": archive})
    assert (files_of(student), student.is_held) == (ONE, False)
    assert "final.zip is damaged" in str(student.unread[0])


def test_a_rar_where_no_reader_is_installed(tmp_path, monkeypatch):
    monkeypatch.setattr(archive_formats, "find_spec", lambda name: None)
    with pytest.raises(Refused) as refusal:
        archive_formats.list_rar(write(tmp_path / "x.rar", ONE), unpacking.STUDENT_CEILING)
    assert "x.rar is a RAR archive" in str(refusal.value.about("x.rar"))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["", *PACKERS])
def test_a_full_disk_stops_the_run_and_is_no_students_fault(tmp_path, suffix):
    """A limit on the size of a file makes writes fall short, as a full disk does."""
    resource = pytest.importorskip("resource")
    code = b"#" * 50_001
    handins = write(tmp_path / f"class{suffix}", {"a/rms.py": code, "b/rms.py": code})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(UserError, match="TMPDIR"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
        try:
            take(tmp_path, None, handins)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
