"""@purpose@"""

import sys
from pathlib import Path

# @on_action@
ACTION = "check"

# @on_identity@
STUDENT_ID = ""
NAME = ""

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from autograder import student

    student.run_script(ACTION, STUDENT_ID, NAME)
