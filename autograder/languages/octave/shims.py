"""Functions that stand beside a student's, so that code for MATLAB's desktop runs without it.

Each is one line that hands over to a file in driver/. They are local to a bundle, so Octave's own
library never sees them.
"""

import re

from autograder.languages.octave.tokens import words
from autograder.languages.stand_in import FIRST_TOKEN

# These draw, wait for a person, or set up a desktop session. None changes a result.
IGNORED = words(
    """addpath addpoints animatedline annotation area axes axis bar barh beep box caxis cla clabel
    clc clf clim close colorbar colormap comet contour contour3 contourf datetick dbstop drawnow
    errorbar exportgraphics ezplot figure fill format fplot gca gcf get getframe ginput
    graphics_toolkit grid gtext hist histogram hold home image imagesc imshow input kbhit keyboard
    legend line loglog mesh meshc more msgbox nexttile patch pause pie pkg plot plot3 print quiver
    refresh refreshdata saveas savefig scatter scatter3 semilogx semilogy set sgtitle shading shg
    sleep stairs stem subplot suptitle surf surfc text tiledlayout title uiwait view waitbar
    waitforbuttonpress xlabel xlim xline xticklabels xticks ylabel ylim yline yticklabels yticks
    yyaxis zlabel zlim"""
)
# In Octave alone these stand for the root of -1, so a J that was never set would be a number.
IMAGINARY_UNITS = words("I J")
UNDEFINED = "Octave:undefined-function"
REDUCTIONS = words("all any max mean median min prod std sum var")
NEWER_OPTIONS = frozenset({"all", "omitnan", "omitmissing", "includenan"})
SPREAD_AND_MEAN = re.compile(r"\] *= *(std|var)\b")

# Octave calls this for each statement that lacks its semicolon.
DISPLAY = "function display(value), autograder_show(inputname(1, false), value); end"


def stand_in(name: str) -> str:
    return (
        f"function token = {name}(varargin), "
        f"token = autograder_stand_in({FIRST_TOKEN!r}, varargin{{:}}); end"
    )


def shim_for(name: str, forbid: tuple[str, ...], *, is_newer: bool) -> str | None:
    """What takes the place of one of MATLAB's own functions, if anything does."""
    if name in forbid:
        return _handing_over(name, "autograder_forbid")
    if name in IGNORED:
        return _handing_over(name, "autograder_ignore")
    if is_newer:
        return _handing_over(name, "autograder_reduce")
    if name in IMAGINARY_UNITS:
        return raising(name, UNDEFINED, f"'{name}' undefined")
    if name == "disp":
        return _handing_over(name, "autograder_show", label="")
    return None


def raising(name: str, identifier: str, text: str) -> str:
    return f'function varargout = {name}(varargin), error("{identifier}", "{text}"); end'


def _handing_over(name: str, driver: str, label: str | None = None) -> str:
    first = name if label is None else label
    return (
        f"function varargout = {name}(varargin), "
        f'[varargout{{1:nargout}}] = {driver}("{first}", varargin{{:}}); end'
    )
