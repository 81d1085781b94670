"""Reads what a student's code drew with Matplotlib, as plain data for a live check."""

import functools
import io
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

PICTURE_PIXELS = 520
NO_STYLE = ("None", "none", " ", "", None)
# Gives the handle by which a check can ask an object for what is not read here.
Keep = Callable[[object], object]

_made: list[Any] = []


def watch() -> None:
    """Note each figure from now on, so that one that the code closes can still be read."""
    from matplotlib.figure import Figure

    construct = Figure.__init__
    if not vars(construct).get("is_watching"):

        @functools.wraps(construct)
        def construct_and_note(figure: Any, *arguments: Any, **keywords: Any) -> None:
            construct(figure, *arguments, **keywords)
            _made.append(figure)

        vars(construct_and_note)["is_watching"] = True
        Figure.__init__ = construct_and_note  # type: ignore[method-assign,assignment]


def take_drawn() -> list[Any]:
    """The figures drawn since the last time. The next call starts with none open."""
    drawn = [figure for figure in _made if figure.axes]
    _made.clear()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    return drawn


def is_drawing(thing: object) -> bool:
    """True of a figure, and of one pair of axes."""
    if "matplotlib.figure" not in sys.modules:
        return False
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    return isinstance(thing, Figure | Axes)


def described(drawing: Any, keep: Keep) -> dict[str, object]:
    """A figure with all its axes but colour bars, or the figure of one pair of axes with those."""
    figure = drawing.figure
    shown = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    return {
        "handle": keep(drawing),
        "heading": figure.get_suptitle(),
        "axes": [_axes(axes, keep) for axes in (shown if drawing is figure else [drawing])],
    }


def _axes(axes: Any, keep: Keep) -> dict[str, object]:
    lines = [line for line in axes.get_lines() if line.get_visible()]
    legends = filter(None, (axes.get_legend(), *axes.figure.legends))
    return {
        "handle": keep(axes),
        "title": " ".join(filter(None, map(axes.get_title, ("left", "center", "right")))),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "lines": [_line(line, keep) for line in lines if line.get_linestyle() not in NO_STYLE],
        "points": _points(axes, lines),
        "bars": _bars(axes),
    }


def _points(axes: Any, lines: list[Any]) -> Any:
    """A student may draw points with scatter(), or with plot() and a marker."""
    from matplotlib.collections import PathCollection

    groups = [line.get_xydata() for line in lines if line.get_marker() not in NO_STYLE]
    groups += [each.get_offsets() for each in axes.collections if isinstance(each, PathCollection)]
    return np.vstack([np.empty((0, 2)), *(np.asarray(group, float) for group in groups)])


def _bars(axes: Any) -> Any:
    from matplotlib.container import BarContainer

    bars = [bar for each in axes.containers if isinstance(each, BarContainer) for bar in each]
    return np.array([bar.get_bbox().bounds for bar in bars], float).reshape(-1, 4)


def _line(line: Any, keep: Keep) -> dict[str, object]:
    x, y = np.asarray(line.get_xydata(), float).T
    label = str(line.get_label())
    # Matplotlib makes up a name that starts with an underscore for a line that has none.
    return {"handle": keep(line), "x": x, "y": y, "label": "" if label[:1] == "_" else label}


def picture(drawing: Any) -> bytes:
    """A small PNG of the whole figure."""
    figure, saved = drawing.figure, io.BytesIO()
    figure.savefig(saved, format="png", dpi=PICTURE_PIXELS / max(figure.get_size_inches()))
    return saved.getvalue()
