"""Confining a child on Linux: no privileges, Landlock for files, seccomp for all else."""

import contextlib
import ctypes
import errno
import fcntl
import os
import stat
import termios
from collections.abc import Iterator
from pathlib import Path

import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs

from autograder.runtimes.native.commands import ServerSettings
from autograder.runtimes.wire import Program, Start

MIN_LANDLOCK_ABI = 3
FIRST_SPARE_UID = 20_000
SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime
    /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu"""
READ = AccessFs.READ_FILE | AccessFs.READ_DIR
WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
SCRATCH = (
    READ | WRITE | AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR | AccessFs.REFER
)  # fmt: skip
# Every call that is not listed fails with EPERM. Landlock judges those that name a file.
ALLOWED_CALLS = """read readv pread64 write writev pwrite64 lseek open openat close close_range
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 ftruncate fsync fdatasync umask dup dup2 dup3 pipe pipe2 sendfile
    mmap munmap mremap mprotect madvise brk mbind get_mempolicy futex set_robust_list rseq
    set_tid_address sched_yield sched_getaffinity getcpu membarrier rt_sigaction rt_sigprocmask
    rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause nanosleep
    clock_nanosleep clock_gettime clock_getres gettimeofday time times poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom sendto getpid getppid gettid getuid
    geteuid getgid getegid getgroups getrlimit getrusage getrandom uname sysinfo exit exit_group
    wait4"""
# A worker's program starts by an exec. Landlock lets it execute only itself and the loader.
PROGRAM_CALLS = "execve arch_prctl rt_sigtimedwait"
LOADERS = "lib*/ld-*.so*"
# Their other commands can signal another process, or change a file that is open to read.
ALLOWED_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
ALLOWED_IOCTL = (termios.TCGETS, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
BINARY_TREE = 2
CLONE_THREAD = 0x10000
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
CAPABILITY_VERSION = 0x20080522

libc = ctypes.CDLL(None, use_errno=True)


class FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Guards:
    """Built once in the server, and applied by each child to itself."""

    def __init__(self, settings: ServerSettings) -> None:
        self.uses_landlock = settings.isolation == "landlock"
        self.secrets = {Path(secret) for secret in settings.secrets}
        self.around_secrets = {folder for secret in self.secrets for folder in secret.parents}
        self.filter = _compiled_filter(ALLOWED_CALLS)
        self.program_filter = _compiled_filter(f"{ALLOWED_CALLS} {PROGRAM_CALLS}")
        self.capset, self.prctl = libc.capset, libc.prctl
        self.no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        if not self.uses_landlock:
            return
        if (abi := landlock.get_abi_version()) < MIN_LANDLOCK_ABI:
            raise OSError(f"Landlock ABI {abi} < {MIN_LANDLOCK_ABI}")
        self.handled = landlock.RulesetAttr(handled_access_fs=get_supported_fs(abi))
        self.rules = [
            rule
            for path in {Path(name).resolve() for name in (*settings.readable, *SYSTEM.split())}
            for rule in self._reading(path)
        ]
        self.rules += _rule(os.devnull, AccessFs.READ_FILE | WRITE)

    def apply(self, start: Start) -> None:
        _checked(self.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        if self.uses_landlock:
            self._restrict_files(start)
        else:
            uid = FIRST_SPARE_UID + os.getpid() % 10_000
            os.chown(start.scratch, uid, uid)
            os.setgroups([])
            os.setgid(uid)
            os.setuid(uid)
        _checked(self.capset(*self.no_capabilities))

    def seal(self) -> None:
        """The last step, since it forbids the calls that the other steps make."""
        _install(self.filter)

    def seal_for_program(self) -> None:
        _install(self.program_filter)

    def _restrict_files(self, start: Start) -> None:
        ruleset = landlock.create_ruleset(self.handled)
        own = [*_rule(start.scratch, SCRATCH), *_rule("/proc/self", READ)]
        if start.root:
            own += self._reading(Path(start.root))
        if start.worker.program:
            own += self._running(start.worker.program)
        for rule in (*self.rules, *own):
            landlock.add_rule(ruleset, rule)
        landlock.restrict_self(ruleset, None)

    def _running(self, program: Program) -> Iterator[landlock.PathBeneathAttr]:
        for path in (Path(program.command[0]), *Path("/").glob(LOADERS)):
            yield from _rule(path, AccessFs.READ_FILE | AccessFs.EXECUTE)
        for name in program.readable:
            yield from self._reading(Path(name).resolve())

    def _reading(self, path: Path) -> Iterator[landlock.PathBeneathAttr]:
        """Rules to read all under `path` except the secrets there. Landlock can only allow."""
        if path not in self.around_secrets:
            yield from _rule(path, READ)
            return
        yield from _rule(path, AccessFs.READ_DIR)
        for entry in path.iterdir():
            if entry not in self.secrets and not entry.is_symlink():
                yield from self._reading(entry)


def _rule(path: Path | str, access: AccessFs) -> Iterator[landlock.PathBeneathAttr]:
    with contextlib.suppress(FileNotFoundError, PermissionError):
        descriptor = os.open(path, os.O_PATH)
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            access &= ~AccessFs.READ_DIR
        yield landlock.PathBeneathAttr(allowed_access=access, parent_fd=descriptor)


def _compiled_filter(allowed_calls: str) -> FilterProgram:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # The kernel tries a new filter on every system call, which a tree makes three times as quick.
    with contextlib.suppress(OSError):
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, BINARY_TREE)
    for name in allowed_calls.split():
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(seccomp.ALLOW, name)
    for name, commands in (("fcntl", ALLOWED_FCNTL), ("ioctl", ALLOWED_IOCTL)):
        for command in commands:
            rules.add_rule(seccomp.ALLOW, name, seccomp.Arg(1, seccomp.EQ, command))
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))
    is_thread = seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD)
    rules.add_rule(seccomp.ALLOW, "clone", is_thread)
    # A filter cannot see clone3's flags. This answer makes the C library use clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # The filter fits in a pipe, which works on a full disk too.
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        rules.export_bpf(pipe)
    with os.fdopen(reading, "rb") as pipe:
        code = pipe.read()
    return FilterProgram(len(code) // 8, code)


def _install(program: FilterProgram) -> None:
    _checked(libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0))


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
