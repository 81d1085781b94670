"""Draw a report's figures as SVG."""

import io
import re
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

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


def draw_figures(lab: Lab, template: Path) -> dict[str, Result]:
    """Each figure that the experiments asked for: its "svg", or its gap."""
    with _one_at_a_time, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with matplotlib.style.context([template / STYLE_FILE, SVG_SETTINGS], after_reset=True):
            known = {font.name for font in fontManager.ttflist}
            matplotlib.rcParams["font.family"] += [f for f in CHINESE_FONTS if f in known][:1]
            return {
                name: lab.attempt(_draw, lab, draw, arguments)
                for name, (draw, arguments) in lab.figures.items()
            }


def _draw(lab: Lab, draw: Callable[..., None], arguments: tuple[Any, ...]) -> dict[str, str]:
    figure, svg = Figure(), io.StringIO()
    draw(figure, lab.tr, *arguments)
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    first = f"'{matplotlib.rcParams['font.family'][0]}'"
    fallbacks = ", ".join(f"'{name}'" for name in ("Arial", *CHINESE_FONTS[:4]))
    return {"svg": re.sub(rf'{first}[^;"]*', f"{first}, {fallbacks}, sans-serif", svg.getvalue())}
