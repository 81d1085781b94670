"""Press Run in your editor to check your functions. No terminal is needed."""

import sys
from pathlib import Path

# "check" marks your functions, "report" builds your report, "submit" packs the zip to hand in.
ACTION = "check"

# For the report and the zip. Keep the quotes.
STUDENT_ID = ""
NAME = ""

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from autograder import student

    student.run_script(ACTION, STUDENT_ID, NAME)
