"""Classroom 50 runs this in a student's checkout. It is public, so it has public checks only."""

import subprocess
import sys
from pathlib import Path

# From there, `autograder` names the engine: neither this file nor the student's copy of it.
COURSE = Path(__file__).resolve().parent / "course"

if __name__ == "__main__":
    install = "from autograder import student; student.prepare()"
    for step in (["-c", install], ["-m", "autograder.platforms.classroom50", str(Path.cwd())]):
        subprocess.run([sys.executable, *step], cwd=COURSE, check=True)
