"""The runtime's folder in the user's cache. It is fetched once, and then works with no network.

Each part is made under a temporary name and then renamed, so a part that exists is whole.
"""

import contextlib
import hashlib
import os
import shutil
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs
from filelock import FileLock

from autograder.course.layout import ENGINE
from autograder.protocol.errors import SandboxUnavailable
from autograder.runtimes.wasm import deno, messages, pins
from autograder.wording import _

SITE_PACKAGES, SNAPSHOTS, LIBRARY_SITE = "site", "snapshots", "library-site.txt"
EXTENSIONS = [
    f"{messages.RUNTIME}/{SITE_PACKAGES}/{name}{pins.EXTENSION_SUFFIX}" for name in pins.EXTENSIONS
]
# The parts of the engine that a worker may import, and so that a snapshot may hold.
CHILD_PARTS = ("wording", "course", "protocol", "runtimes", "languages")
UNUSED_SNAPSHOT_SECONDS = 24 * 3600
# Checking a .pyc against its source's date would fail once the folder has been copied.
COMPILE = """import compileall, py_compile
compileall.compile_dir({folder!r}, quiet=2, ddir={final!r},
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)"""
PREPARE = """import sys
sys.path += [{site!r}, {engine!r}]
from autograder.runtimes.wasm import guest
guest.prepare({module!r}, {linked!r})"""


def runtime_folder() -> Path:
    cache = os.environ.get("AUTOGRADER_CACHE") or platformdirs.user_cache_dir("autograder", False)
    pinned = _digest(repr((pins.PYODIDE_FILES, pins.WHEELS)).encode())[:8]
    return Path(cache).resolve() / f"pyodide-{pins.PYODIDE}-{pinned}"


def fetched_runtime() -> Path:
    deno.executable()
    folder = runtime_folder()
    try:
        with making(folder) as partial:
            if partial:
                with _progress_bar(partial):
                    _fetch_into(partial)
    except OSError as error:
        raise SandboxUnavailable(
            _(
                "Cannot fetch the WebAssembly sandbox: {reason}. Check the network and the free "
                "disk space, and run the command again. With no network, run `autograder fetch` "
                "on another machine and copy its folder to {folder}.",
                reason=str(error).rstrip("."),
                folder=folder,
            )
        ) from error
    return folder


def snapshot(folder: Path, module: str) -> Path:
    """The memory of a Python that has imported NumPy and a worker, which takes it seconds."""
    path = folder / SNAPSHOTS / _engine_digest(module)
    site = f"{messages.RUNTIME}/{SITE_PACKAGES}"
    job = deno.Job(
        {messages.RUNTIME: ".", messages.ENGINE: str(ENGINE.parent)},
        EXTENSIONS,
        PREPARE.format(site=site, engine=messages.ENGINE, module=module, linked=EXTENSIONS),
        makes_snapshot=True,
    )
    try:
        with making(path) as partial:
            if partial:
                _remove_unused(path.parent)
                (partial / "memory").write_bytes(deno.run_own(job, folder, "--allow-read"))
    except OSError as error:
        raise SandboxUnavailable(
            _(
                "Cannot prepare the WebAssembly sandbox: {reason}. If there is room on the disk, "
                "delete {folder} and run the command again.",
                reason=str(error).rstrip("."),
                folder=folder,
            )
        ) from error
    with contextlib.suppress(OSError):
        os.utime(path)
    return path / "memory"


@contextlib.contextmanager
def making(folder: Path) -> Iterator[Path | None]:
    """An empty folder that becomes `folder` if all goes well, or None if that exists already."""
    if folder.exists():
        yield None
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / "lock"):
        if folder.exists():
            yield None
            return
        partial = folder.parent / "partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            yield partial
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def unpack(archive: Path, folder: Path) -> None:
    """A wheel's files, without the tests, which are most of some."""
    with zipfile.ZipFile(archive) as wheel:
        wheel.extractall(folder, [name for name in wheel.namelist() if "/tests/" not in name])


def compile_python(runtime: Path, folder: Path, final: Path) -> bytes:
    """Spare every child the compiling of the Python in `folder`, which will move to `final`."""
    now, later = (
        f"{messages.RUNTIME}/{p.relative_to(runtime).as_posix()}" for p in (folder, final)
    )
    job = deno.Job(code=COMPILE.format(folder=now, final=later))
    return deno.run_own(job, runtime, "--allow-read=.", "--allow-write=.")


def _fetch_into(folder: Path) -> None:
    """Deno and pip do the fetching, since they follow this machine's proxies and mirrors."""
    downloads = folder / "downloads"
    downloads.mkdir()
    variables = {"DENO_TLS_CA_STORE": "mozilla,system", **os.environ, **deno.QUIET}
    variables["DENO_DIR"] = str(downloads)
    package = f"npm:pyodide@{pins.PYODIDE}"
    deno.run_tool([deno.executable(), "cache", "--no-config", package], downloads, variables)
    for name, checksum in pins.PYODIDE_FILES.items():
        _verified(downloads, f"npm/**/pyodide/{pins.PYODIDE}/{name}", checksum).rename(
            folder / name
        )

    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    target = ["--platform", pins.PLATFORM, "--python-version", pins.PYTHON]
    deno.run_tool([*pip, *target, "--no-input", *pins.WHEELS], downloads, variables)
    site = folder / SITE_PACKAGES
    for requirement, checksum in pins.WHEELS.items():
        unpack(_verified(downloads, f"{requirement.replace('==', '-')}-*.whl", checksum), site)

    (folder / LIBRARY_SITE).write_bytes(compile_python(folder, site, site))
    shutil.rmtree(downloads)


def _verified(downloads: Path, pattern: str, checksum: str) -> Path:
    for path in downloads.glob(pattern):
        if _digest(path.read_bytes()) == checksum:
            return path
    raise OSError(_("{file} does not have its pinned checksum", file=Path(pattern).name))


@contextlib.contextmanager
def _progress_bar(folder: Path) -> Iterator[None]:
    """The tools report nothing, so the bar follows the size of what they have written."""
    title = _("Fetching the WebAssembly sandbox, once")
    if not sys.stderr.isatty():
        print(title, file=sys.stderr, flush=True)
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    finished = threading.Event()
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=pins.FETCHED_BYTES)

        def follow() -> None:
            while not finished.wait(0.3):
                with contextlib.suppress(OSError):
                    size = sum(path.stat().st_size for path in folder.rglob("*"))
                    bar.update(task, completed=min(size, 0.99 * pins.FETCHED_BYTES))

        threading.Thread(target=follow, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


def _engine_digest(module: str) -> str:
    files = sorted(path for part in CHILD_PARTS for path in (ENGINE / part).rglob("*.py"))
    contents = [path.read_bytes() for path in (*files, deno.LOADER)]
    return _digest(b"\0".join([module.encode(), *contents]))[:16]


def _remove_unused(snapshots: Path) -> None:
    """Each version of the engine has its own snapshot, and more than one may be in use."""
    for path in snapshots.iterdir():
        if path.is_dir() and time.time() - path.stat().st_mtime > UNUSED_SNAPSHOT_SECONDS:
            shutil.rmtree(path, ignore_errors=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
