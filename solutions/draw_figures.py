"""Redraw the handouts' figures: `python solutions/draw_figures.py [ASSIGNMENT ...]`.

A handout's Python blocks run in order with the reference solutions. What a block plots is saved
as the image that follows it, so the picture is what a student with right answers sees.
"""

import contextlib
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from autograder.course.layout import Assignment, Course

BLOCK = re.compile(r"^```python\n(.*?)^```\n(.*?)(?=^```python\n|\Z)", re.M | re.S)
IMAGE = re.compile(r"\]\((figures/[\w-]+\.png)\)")


class Block(NamedTuple):
    printed: str
    figure: Figure | None
    text_after: str


def run_handout(assignment: Assignment) -> Iterator[Block]:
    plt.switch_backend("agg")
    names: dict[str, object] = {}
    handout = (assignment.folder / "README.md").read_text("utf-8")
    printing = np.get_printoptions()
    for code, text_after in BLOCK.findall(handout):
        with (
            np.printoptions(**printing),
            contextlib.chdir(assignment.folder),
            contextlib.redirect_stdout(io.StringIO()) as printed,
            mock.patch.object(sys, "path", [str(assignment.solutions), *sys.path]),
            mock.patch.object(plt, "show"),
        ):
            exec(code, names)
            printing = np.get_printoptions()
        yield Block(printed.getvalue(), plt.gcf() if plt.get_fignums() else None, text_after)
        plt.close("all")


def save_small(figure: Figure, path: Path) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, dpi=100, bbox_inches="tight", pad_inches=0.15)
    path.parent.mkdir(exist_ok=True)
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )


if __name__ == "__main__":
    course = Course(Path(__file__).resolve().parents[1])
    for assignment in map(course.assignment, sys.argv[1:] or course.names):
        for block in run_handout(assignment):
            if block.figure and (image := IMAGE.search(block.text_after)):
                save_small(block.figure, assignment.folder / image[1])
                print(assignment.folder / image[1])
