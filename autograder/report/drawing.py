"""Draw a report's figures as SVG."""

import hashlib
import io
import pickle
import re
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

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
# Drawing is most of a report's time, and most of a class has the same right numbers to draw.
# By fingerprint, least recently used first: the SVG, and the student functions that it shows.
_drawn: dict[bytes, tuple[str, set[str]]] = {}
MAX_REMEMBERED = 200


def draw_figures(lab: Lab, template: Path) -> dict[str, Result]:
    """Each figure that the experiments asked for: its "svg", or its gap."""
    with _one_at_a_time, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with matplotlib.style.context([template / STYLE_FILE, SVG_SETTINGS], after_reset=True):
            known = {font.name for font in fontManager.ttflist}
            matplotlib.rcParams["font.family"] += [f for f in CHINESE_FONTS if f in known][:1]
            style = (template / STYLE_FILE).read_bytes()
            return {name: _figure(lab, style, *asked) for name, asked in lab.figures.items()}


def _figure(lab: Lab, style: bytes, draw: Callable[..., object], arguments: Any) -> Result:
    key = _fingerprint(lab.lang, style, draw, arguments)
    if key in _drawn:
        svg, functions = _drawn[key] = _drawn.pop(key)
        return Result(lab, {"svg": svg}, set(functions))
    figure = lab.attempt(_draw, lab, draw, arguments)
    if key and figure:
        _drawn[key] = figure.values["svg"], set(figure.functions)
        if len(_drawn) > MAX_REMEMBERED:
            del _drawn[next(iter(_drawn))]
    return figure


class _Describer(pickle.Pickler):
    """Used only to describe a figure's inputs. Nothing is ever unpickled."""

    def persistent_id(self, item: Any) -> Any:
        if isinstance(item, Result):
            return item.values, sorted(item.functions), item.gap
        if isinstance(item, np.ndarray) and item.dtype == np.float64:
            # Nine digits: right answers differ in their last bits.
            return item.shape, (item.ravel().view(np.uint64) >> np.uint64(20)).tobytes()
        return None


def _fingerprint(*inputs: Any) -> bytes:
    """Empty for what cannot be described, such as a nested function and all that it sees."""
    description = io.BytesIO()
    try:
        _Describer(description).dump(inputs)
    except (pickle.PicklingError, AttributeError, TypeError):
        return b""
    return hashlib.sha256(description.getvalue()).digest()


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
