"""Draw a report's figures as SVG."""

import io
import random
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from autograder.report.figure_cache import FigureCache, Inputs
from autograder.report.figure_care import explain_what_is_not_drawn, spell_out_logarithmic_ticks
from autograder.report.lab import Lab, Result

STYLE_FILE = "figures.mplstyle"
CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "WenQuanYi Zen Hei",
)
# Labels stay text, so the PDF's or the browser's fonts draw them, and matplotlib draws no boxes.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "report"}

# matplotlib's settings and fonts are global to the process.
_one_at_a_time = threading.Lock()


def draw_figures(lab: Lab, template: Path, cache: FigureCache) -> dict[str, Result]:
    """Each figure that the experiments asked for: its "svg", or its gap."""
    style, figures = (template / STYLE_FILE).read_bytes(), {}
    # Workers that start together then draw different figures, and find the rest in the cache.
    names = random.sample(list(lab.figures), len(lab.figures))
    with _one_at_a_time:
        for name in names:
            inputs = Inputs(lab.lang, style, *lab.figures[name])
            figure = cache.recall(lab, inputs)
            if figure is None:
                with _styled(template):
                    figure = lab.attempt(_draw, lab, *lab.figures[name])
                cache.remember(figure, inputs)
            figures[name] = figure
    return {name: figures[name] for name in lab.figures}


@contextmanager
def _styled(template: Path) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with matplotlib.style.context([template / STYLE_FILE, SVG_SETTINGS], after_reset=True):
            known = {font.name for font in fontManager.ttflist}
            matplotlib.rcParams["font.family"] += [f for f in CHINESE_FONTS if f in known][:1]
            yield


def _draw(lab: Lab, draw: Callable[..., object], arguments: tuple[Any, ...]) -> dict[str, str]:
    figure, svg = Figure(), io.StringIO()
    draw(figure, lab.tr, *arguments)
    explain_what_is_not_drawn(figure)
    spell_out_logarithmic_ticks(figure)
    # savefig would draw the whole figure twice.
    no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    FigureCanvasSVG(figure).print_svg(svg, metadata=no_metadata)  # type: ignore[no-untyped-call]
    first = f"'{matplotlib.rcParams['font.family'][0]}'"
    fallbacks = ", ".join(f"'{name}'" for name in ("Arial", *CHINESE_FONTS[:4]))
    return {"svg": re.sub(rf'{first}[^;"]*', f"{first}, {fallbacks}, sans-serif", svg.getvalue())}
