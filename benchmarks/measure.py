"""Running a command as a user would, and printing what it cost."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sys.executable).parent
CORES = len(os.sched_getaffinity(0))
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}",
    # These favour the other graders: autograder sets them for itself.
    "OPENBLAS_NUM_THREADS": "1",
    "MPLBACKEND": "Agg",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}
# A wheel's install compiles its code. Without this, only a checkout would be compiled at each run.
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
missed: list[str] = []


def start(*command: object, cwd: Path = ROOT) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def run(*command: object, cwd: Path = ROOT, allowed: tuple[int, ...] = (0,)) -> str:
    process = start(*command, cwd=cwd)
    output = process.communicate()[0]
    if process.returncode not in allowed:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{output}")
    return output


def seconds(job: Callable[[], object], runs: int = 1) -> float:
    """The median wall time."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def seconds_in_turns(jobs: Sequence[Callable[[], object]], runs: int) -> list[float]:
    """Each job's median. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [list(map(seconds, jobs)) for _ in range(runs)]
    return list(map(statistics.median, zip(*rounds, strict=True)))


def peak_megabytes(*command: object) -> float:
    """The most that a command and all its descendants held at once, sharing counted once."""
    with start(*command) as process:
        top, peak = psutil.Process(process.pid), 0
        while process.poll() is None:
            total = 0
            for each in (top, *top.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    total += each.memory_full_info().pss
            peak = max(peak, total)
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed.")
    return peak / 1e6


def own_share_of_cpu(*command: object) -> float:
    """The part of all its processes' CPU time that a command's first process used."""
    with start(*command) as process:
        assert process.stdout
        process.stdout.read()
        # Until it is reaped, a process that has ended still shows its own time and its children's.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        used = psutil.Process(process.pid).cpu_times()
    own = used.user + used.system
    return own / (own + used.children_user + used.children_system)


def show(
    label: str, value: float, unit: str, *, least: float | None = None, most: float | None = None
) -> None:
    goal = ""
    if least is not None or most is not None:
        holds = (least is None or value >= least) and (most is None or value <= most)
        wanted = f"at most {most:g}" if least is None else f"at least {least:g}"
        goal = f"{wanted}: {'holds' if holds else 'MISSED'}"
        missed.extend([] if holds else [label])
    print(f"  {label:<58}{value:>9.2f} {unit:<3} {goal}".rstrip(), flush=True)
