"""Keeps any figure honest and legible, whatever numbers a student's function gave it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import LogFormatter, NullFormatter

from autograder.wording import _

WARNING_COLOUR = "#D55E00"


def explain_what_is_not_drawn(figure: Figure) -> None:
    """Say so beside a legend's entry, and across a panel, whose values lie off the scale."""
    unseen_labels: set[str] = set()
    seen_labels: set[str] = set()
    for axes in figure.axes:
        if axes.name != "rectilinear":
            continue
        lines = [line for line in axes.lines if np.size(line.get_xydata())]
        seen = [line for line in lines if _is_in_view(line, axes)]
        seen_labels.update(str(line.get_label()) for line in seen)
        unseen_labels.update(str(line.get_label()) for line in lines if line not in seen)
        if lines and not (seen or axes.collections or axes.texts):
            _write_across(axes, _("Nothing to draw: the values are off the scale or not finite."))
    _qualify_legends(figure, unseen_labels - seen_labels)


def spell_out_logarithmic_ticks(figure: Figure) -> None:
    """Their usual labels are formulas, which would be printed as markup."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatter):
                axis.set_major_formatter("{x:g}")
            if isinstance(axis.get_minor_formatter(), LogFormatter):
                axis.set_minor_formatter(NullFormatter())


def _is_in_view(line: Line2D, axes: Axes) -> bool:
    # Reading the limits settles any that are still to be chosen from the data.
    axes.get_xlim(), axes.get_ylim()
    points = line.get_transform().transform(np.asarray(line.get_xydata()))
    points = points[np.isfinite(points).all(axis=1)]
    view = axes.bbox.padded(1)
    if len(points) and view.count_contains(points):
        return True
    is_joined = len(points) > 1 and line.get_linestyle() != "None"
    return is_joined and Path(points).intersects_bbox(view, filled=False)


def _write_across(axes: Axes, words: str) -> None:
    axes.text(
        0.5, 0.6, words, transform=axes.transAxes, ha="center", color=WARNING_COLOUR, wrap=True
    )


def _qualify_legends(figure: Figure, unseen_labels: set[str]) -> None:
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    for entry in (entry for legend in legends for entry in legend.get_texts()):
        # A label that ends in brackets gives its own reason, such as "(diverged)".
        if entry.get_text() in unseen_labels and not entry.get_text().endswith((")", "）")):
            entry.set_text(_("{label} (off the scale)", label=entry.get_text()))
