"""Starting children: forked from a warm server on Linux, and spawned elsewhere."""

import contextlib
import importlib.util
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.course.layout import ENGINE
from autograder.protocol.errors import GraderFault

# The engine's folder leaves the path once it is imported: the course may be beside it.
BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; from autograder.runtimes.server import main; "
    "del sys.path[0], sys.argv[1:]; sys.dont_write_bytecode = True; main()"
)
ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# What Python and its libraries need in order to load.
INHERITED = ("OPENBLAS_", "LD_LIBRARY_PATH", "DYLD_", "SYSTEMROOT", "WINE", "PYTHONHOME")
SERVER_PATIENCE_SECONDS = 300
USES_BEFORE_WARMING = 3


@dataclass(frozen=True)
class Process:
    pid: int
    channel: socket.socket
    # Ends the process. Given True, it waits and returns the exit status.
    end: Callable[[bool], int]


def library_folders() -> list[str]:
    """The entries of `sys.path` that hold installed libraries, and no one's own files."""
    standard = Path(sysconfig.get_path("stdlib"))
    specs = filter(None, map(importlib.util.find_spec, ("numpy", "msgspec")))
    homes = {Path(spec.origin or "").parents[1] for spec in specs}
    return [
        entry
        for entry, path in zip(sys.path, map(Path, sys.path), strict=True)
        if path.name in ("site-packages", "dist-packages", "DLLs", "lib-dynload")
        or path.is_relative_to(standard)
        or path in homes
    ]


class Launcher:
    def __init__(
        self, *, guarded: bool, readable: Sequence[Path] = (), secrets: Sequence[Path] = ()
    ) -> None:
        self.forks = sys.platform == "linux" and not os.environ.get("AUTOGRADER_SPAWN")
        self.libraries = library_folders()
        prefixes = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
        # Any installed copy of this package carries the solutions.
        others = [path for prefix in prefixes for path in prefix.glob("*/*-packages")]
        installed_copies = [
            folder / ENGINE.name for folder in (*map(Path, self.libraries), *others)
        ]
        hidden = (*secrets, ENGINE, *filter(Path.exists, installed_copies))
        self.settings = {
            "forks": self.forks,
            "guarded": guarded,
            "readable": [*self.libraries, *map(str, (*prefixes, *readable))],
            "secrets": [str(path.resolve()) for path in hidden],
        }
        self.lock = threading.Lock()
        self.uses: Counter[str] = Counter()
        self.spawned: set[subprocess.Popen[bytes]] = set()
        self.closed = False
        self._begin()

    def _begin(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self.base = Path(self.folder.name).resolve()
        # A child under its own user id must be able to reach its scratch folder.
        self.base.chmod(0o711)
        if self.forks:
            self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            self.control.settimeout(SERVER_PATIENCE_SECONDS)
            self.server = self._start_python(theirs)
        else:
            self.spare = self._spawn()

    def _spawn(self) -> Process:
        ours, theirs = socket.socketpair()
        process = self._start_python(theirs)
        self.spawned.add(process)
        return Process(process.pid, ours, lambda _: self._kill(process))

    def launch(self) -> Process:
        with self.lock:
            if self.closed:
                raise GraderFault("The grader was stopped.")
            if not self.forks:
                # The next child loads its libraries while this one works.
                ready, self.spare = self.spare, self._spawn()
                return ready
            if self.server.poll() is not None:
                self.folder.cleanup()
                self._begin()
            control, (ours, theirs) = self.control, socket.socketpair()
            with theirs:
                pid = self._ask(control, "fork", [theirs.fileno()])

        def end(wait: bool) -> int:
            with self.lock:
                if wait:
                    return self._ask(control, f"status {pid}")
                with contextlib.suppress(OSError):
                    control.send(b"end %d" % pid)
                return 0

        return Process(pid, ours, end)

    def note_use(self, libraries: Iterable[str]) -> None:
        with self.lock, contextlib.suppress(OSError):
            for name in libraries if self.forks else ():
                self.uses[name] += 1
                if self.uses[name] == USES_BEFORE_WARMING:
                    self.control.send(f"warm {name}".encode())

    def last_words(self) -> str:
        """The last line that a process wrote as it failed to start."""
        with contextlib.suppress(OSError, IndexError):
            return (self.base / "log").read_text("utf-8", "replace").strip().splitlines()[-1]
        return "it gave no reason"

    def close(self) -> None:
        with self.lock:
            self.closed = True
        if self.forks:
            self.control.close()
            self.server.wait()
        else:
            self.spare.channel.close()
        for process in list(self.spawned):
            self._kill(process)
        with contextlib.suppress(RecursionError):
            self.folder.cleanup()

    def _ask(self, control: socket.socket, command: str, descriptors: Sequence[int] = ()) -> int:
        try:
            socket.send_fds(control, [command.encode()], descriptors)
            return int(control.recv(64))
        except (OSError, ValueError) as error:
            raise GraderFault(f"The grader's server stopped: {self.last_words()}.") from error

    def _kill(self, process: "subprocess.Popen[bytes]") -> int:
        process.kill()
        self.spawned.discard(process)
        return process.wait()

    def _start_python(self, channel: socket.socket) -> "subprocess.Popen[bytes]":
        windows = sys.platform == "win32"
        inherited = (*INHERITED, "PATH") if windows else INHERITED
        environment = {name: os.environ[name] for name in os.environ if name.startswith(inherited)}
        environment |= dict.fromkeys(("HOME", "MPLCONFIGDIR"), str(self.base)) | ENVIRONMENT
        # In a Windows virtual environment, sys.executable only launches the real one.
        python = getattr(sys, "_base_executable", sys.executable) if windows else sys.executable
        with channel, (self.base / "log").open("ab") as log:
            process = subprocess.Popen(
                [python, "-S", "-P", "-c", BOOT, str(ENGINE.parent), *self.libraries],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=log if self.forks else subprocess.DEVNULL,
                cwd=self.base,
                env=environment,
                pass_fds=() if windows else (channel.fileno(),),
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
            if sys.platform == "win32":
                handle = channel.share(process.pid)
            else:
                handle = channel.fileno()
        assert process.stdin
        with process.stdin:
            process.stdin.write(
                msgspec.msgpack.encode({**self.settings, "channel": handle, "base": str(self.base)})
            )
        return process
