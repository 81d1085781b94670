"""Both reports, built from known mistakes: no raw markup, and no empty figure without a reason."""

import html
import json
import random
import re

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from support import ROOT

from autograder.checking.marker import Marker
from autograder.course.layout import Course
from autograder.publishing.catalogue import implementations
from autograder.report import drawing
from autograder.report.build import build_report
from autograder.report.figure_care import explain_what_is_not_drawn

SAMPLED = 3
MARKUP = re.compile(r"\\[a-z]+\{|\$\\|\^\{|#\w+[(\[]|\bnan\b")
OFF_BY_ONE = "returns-the-failed-rate"


def silently_empty_panels(figure):
    """Judged by pixels: a panel is empty if hiding its data changes nothing."""
    canvas = FigureCanvasAgg(figure)
    figure.set_layout_engine("none")
    panels = [axes for axes in figure.axes if axes.name == "rectilinear" and not axes.texts]
    data = [artist for axes in panels for artist in (*axes.lines, *axes.collections)]
    pictures = []
    for visible in (False, True):
        for artist in data:
            artist.set_visible(visible)
        canvas.draw()
        pictures.append(np.array(canvas.buffer_rgba())[::-1])
    changed = (pictures[0] != pictures[1]).any(axis=2)
    boxes = [np.round(axes.bbox.extents).astype(int) for axes in panels]
    return [box for box in boxes if not changed[box[1] : box[3], box[0] : box[2]].any()]


@pytest.mark.slow
@pytest.mark.parametrize("name", Course(ROOT).names)
def test_reports_of_known_mistakes(name, tmp_path, monkeypatch):
    assignment, empty = Course(ROOT).assignment(name), []

    class Inspecting(drawing.FigureCanvasSVG):
        def print_svg(self, *arguments, **options):
            super().print_svg(*arguments, **options)
            empty.extend(silently_empty_panels(self.figure))

    monkeypatch.setattr(drawing, "FigureCanvasSVG", Inspecting)
    mistaken = [each for each in implementations(assignment) if each.mistake]
    chosen = random.Random(4).sample(mistaken, SAMPLED)
    chosen += [each for each in mistaken if each.mistake.id == OFF_BY_ONE][:1]
    with Marker(assignment) as marker:
        for number, version in enumerate(chosen):
            (work := tmp_path / str(number)).mkdir()
            for source in version.handin.sources:
                (work / source.file).write_text(source.cells[0], "utf-8")
            build_report(marker, work, work / "out")
            page = (work / "out" / "report.html").read_text("utf-8")
            figures = [path.read_text("utf-8") for path in work.glob("out/figures/*.svg")]
            for document in (page, *figures):
                text = re.sub(r"<style.*?</style>|<[^>]*>", " ", document, flags=re.S)
                assert not MARKUP.findall(html.unescape(text)), version.origin
            assert not empty, version.origin
            recorded = json.loads((work / "out" / "report.json").read_bytes())["figures"]
            assert sum(each["gap"] is None for each in recorded.values()) == len(figures)


def test_what_is_off_the_scale_is_named_in_the_legend_and_across_the_panel():
    figure = Figure()
    some, none = figure.subplots(1, 2, subplot_kw={"xlim": (0, 1), "ylim": (0, 1)})
    some.plot([-5, 5], [-5, 5], label="crossing")
    some.plot([7], [7], "X", label="Final θ")
    some.plot([np.nan], [0], label="Path (diverged)")
    none.plot([0.5], [400], "o")
    legend = some.legend()
    assert len(silently_empty_panels(figure)) == 1
    explain_what_is_not_drawn(figure)
    labels = [entry.get_text() for entry in legend.get_texts()]
    assert labels == ["crossing", "Final θ (off the scale)", "Path (diverged)"]
    assert not some.texts and "off the scale" in none.texts[0].get_text()
