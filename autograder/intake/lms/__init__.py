"""Every platform whose downloads are read. A new one is a file here, and a line in the table."""

from autograder.intake.lms.base import Lms, SheetLms
from autograder.intake.lms.blackboard import Blackboard
from autograder.intake.lms.brightspace import Brightspace
from autograder.intake.lms.canvas import Canvas
from autograder.intake.lms.gradescope import Gradescope
from autograder.intake.lms.moodle import Moodle
from autograder.intake.lms.nbgrader import Nbgrader

# Of two that could have given a name, the earlier is the likelier: Canvas's pattern is loosest.
SYSTEMS: dict[str, Lms] = {
    lms.key: lms
    for lms in (Moodle(), Blackboard(), Brightspace(), Canvas(), Gradescope(), Nbgrader())
}
# Those that give out a grade sheet, and take it back filled in.
SHEET_SYSTEMS = {key: lms for key, lms in SYSTEMS.items() if isinstance(lms, SheetLms)}
