"""The figures. Each is given an empty matplotlib figure, and `tr` to choose a label's language.

The data or the converging runs set the axes, so a diverging run cannot flatten the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.interpolate import RectBivariateSpline

from autograder.report.lab import Result

Array = NDArray[np.float64]
Tr = Callable[[str, str], str]

GREY, BLUE, ORANGE = "0.5", "#0072B2", "#D55E00"
WIDE = 6.25
HUGE = 1e30


def trucks_data(figure: Figure, tr: Tr, x: Array, y: Array) -> Axes:
    axes = scatter(figure, tr("Training data", "训练数据"), x, y)
    axes.set_xlabel(tr("Population (10,000 people)", "城市人口（万人）"))
    axes.set_ylabel(tr("Profit ($10,000)", "利润（万美元）"))
    return axes


def trucks_lines(figure: Figure, tr: Tr, x: Array, y: Array, *fits: Result) -> None:
    names = tr("Gradient descent", "梯度下降"), tr("Normal equation", "正规方程"), "scikit-learn"
    fitted_lines(trucks_data(figure, tr, x, y), tr, dict(zip(names, fits, strict=True)))


def heights_line(figure: Figure, tr: Tr, x: Array, y: Array, *fits: Result) -> None:
    axes = scatter(figure, tr("Training data", "训练数据"), x, y)
    axes.set(xlabel=tr("Age (years)", "年龄（岁）"), ylabel=tr("Height (m)", "身高（米）"))
    names = tr("From zeros", "从零开始"), tr("From a random start", "从随机初值开始")
    fitted_lines(axes, tr, dict(zip(names, fits, strict=True)))


def history(figure: Figure, tr: Tr, fit: Result, unit: str, unit_zh: str) -> None:
    figure.set_size_inches(5.2, 2.3)
    axes = figure.add_subplot()
    axes.set_ylabel(tr(f"Cost J, in {unit}", f"代价 J{unit_zh}"))
    cost_curves(axes, tr, {tr("Gradient descent", "梯度下降"): fit})
    axes.legend()


def houses_rates(figure: Figure, tr: Tr, rates: list[float], fits: list[Result]) -> None:
    rate_curves(figure, tr, rates, fits, 1e9).set_ylabel(
        tr("Cost J, in 10⁹ $²", "代价 J（10⁹ 美元²）")
    )


def study_history(figure: Figure, tr: Tr, rates: list[float], fits: list[Result]) -> None:
    axes = rate_curves(figure, tr, rates, fits, 1)
    axes.set_ylabel(tr("Training cost J, in ($1000)²", "训练代价 J（千美元²）"))
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.set_xlabel(tr("Iteration (logarithmic scale)", "迭代次数（对数刻度）"))


def trucks_surface(figure: Figure, tr: Tr, costs: Result, descent: Result) -> None:
    units = tr("$10,000", "万美元"), tr("$ per person", "美元/人"), tr("($10,000)²", "万美元²")
    surface(figure, tr, costs, descent, units)


def heights_surface(figure: Figure, tr: Tr, costs: Result, descent: Result) -> None:
    units = tr("m", "米"), tr("m per year", "米/年"), tr("m²", "米²")
    surface(figure, tr, costs, descent, units)


def surface(
    figure: Figure, tr: Tr, costs: Result, descent: Result, units: tuple[str, str, str]
) -> None:
    """J in three dimensions and as contours, with the descent's path or its end."""
    theta0, theta1, J = costs["theta0"], costs["theta1"], drawable(costs["J"])
    figure.set_size_inches(WIDE, 2.9)
    figure.set_layout_engine("none")
    names: dict[str, Any] = {
        "xlabel": tr(f"θ₀ ({units[0]})", f"θ₀（{units[0]}）"),
        "ylabel": tr(f"θ₁ ({units[1]})", f"θ₁（{units[1]}）"),
    }
    solid: Any = figure.add_axes((-0.02, 0.04, 0.45, 0.98), projection="3d", **names)
    solid.plot_surface(*np.meshgrid(theta0, theta1), J, cmap="cividis", linewidth=0)
    solid.zaxis.set_rotate_label(False)
    solid.set_zlabel(tr(f"Cost J, in {units[2]}", f"代价 J（{units[2]}）"), rotation=90, labelpad=2)
    solid.view_init(25, -35)
    solid.locator_params(nbins=4)
    solid.tick_params(pad=0)
    solid.set_box_aspect(None, zoom=0.85)

    flat = figure.add_axes((0.61, 0.15, 0.37, 0.73))
    flat.set(**names, xlim=theta0[[0, -1]], ylim=theta1[[0, -1]])
    flat.grid(False)
    flat.locator_params(nbins=6)
    if np.isfinite(J).all() and np.ptp(J) > 0:
        # The valley is narrower than the grid, so straight interpolation would break it up.
        fine0, fine1 = (np.linspace(axis[0], axis[-1], 120) for axis in (theta0, theta1))
        smooth = RectBivariateSpline(theta1, theta0, J)(fine1, fine0)
        heights = smooth.min() + np.ptp(smooth) * np.geomspace(0.001, 0.6, 7)
        levels = sorted({float(f"{height:.2g}") for height in heights})
        contours = flat.contour(fine0, fine1, smooth, levels, colors=GREY, linewidths=0.6)
        flat.clabel(contours, levels[2:], fmt="%g", fontsize=6.5, colors="0.25")
    flat.plot([], [], "-", color=GREY, linewidth=0.6, label=tr("Equal J", "J 的等高线"))
    if descent:
        path = np.atleast_2d(drawable(descent["theta"]))
        if len(path) > 1:
            flat.plot(*path.T, ".-", color=BLUE, linewidth=1, label=tr("Path", "下降路径"))
        flat.plot(*path[-1], "X", color=ORANGE, markersize=6, label=tr("Final θ", "最终的 θ"))
    flat.legend(loc="lower right", bbox_to_anchor=(1.03, 1), ncols=3, handlelength=1.2)


def housing_prices(figure: Figure, tr: Tr, actual: Array, predicted: Result) -> None:
    need_one([predicted], "prices")
    figure.set_size_inches(WIDE, 2.9)
    axes = figure.add_subplot()
    sorted_prices(axes, tr, actual, predicted)
    axes.set(xlabel=price_labels(tr)[0], ylabel=price_labels(tr)[1])
    axes.set_yticks(range(-10, 60, 10))
    axes.legend(loc="upper left")


def study_prices(figure: Figure, tr: Tr, actual: Array, runs: list[dict[str, Any]]) -> None:
    need_one([run["predicted"] for run in runs], "prices")
    columns = min(len(runs), 2 if len(runs) <= 8 else 3)
    rows = -(-len(runs) // columns)
    height = min(0.9 + 1.35 * rows, 8.8) if rows > 1 else 2.8
    figure.set_size_inches(WIDE, height)
    figure.set_layout_engine("none")
    margins = {"left": 0.08, "right": 0.99, "bottom": 0.5 / height, "top": 1 - 0.55 / height}
    grid = figure.add_gridspec(rows, columns, wspace=0.06, hspace=0.3, **margins)
    for index, run in enumerate(runs):
        axes = figure.add_subplot(grid[index])
        steps = f"{run['iterations']:,}"
        title = f"α = {run['alpha']:g}" + tr(f", {steps} steps", f"，{steps} 步")
        axes.set_title(title, y=1, pad=3)
        sorted_prices(axes, tr, actual, run["predicted"], marker_size=2)
        axes.tick_params(labelleft=index % columns == 0, labelbottom=index + columns >= len(runs))
    fullest = max(figure.axes, key=lambda axes: len(axes.lines))
    figure.legend(handles=fullest.lines, loc="upper center", ncols=2)
    figure.supxlabel(price_labels(tr)[0], fontsize="medium")
    figure.supylabel(price_labels(tr)[1], fontsize="medium", x=0.005)


def drawable(values: Array) -> Array:
    """matplotlib skips NaN, but overflows on numbers near the largest float."""
    return np.where(np.abs(values) < HUGE, values, np.nan)


def need_one(results: list[Result], name: str) -> None:
    """If none of the results has this value, reading it makes the whole figure a gap."""
    if not any(result.has(name) for result in results):
        results[0][name]


def diverged(fit: Result) -> bool:
    return "diverged" in fit.values and bool(fit["diverged"])


def labelled(tr: Tr, name: str, fit: Result) -> str:
    if not fit:
        return name + tr(" (no result)", "（无结果）")
    return name + tr(" (diverged)", "（发散）") if diverged(fit) else name


def scatter(figure: Figure, label: str, x: Array, y: Array) -> Axes:
    axes = figure.add_subplot()
    axes.plot(x, y, "o", color=GREY, markerfacecolor="none", markeredgewidth=0.8, label=label)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    axes.set_prop_cycle(None)
    axes.legend(loc="lower right")
    return axes


def fitted_lines(axes: Axes, tr: Tr, fits: dict[str, Result]) -> None:
    ends = np.array(axes.get_xlim())
    for name, fit in fits.items():
        theta = fit["theta"] if fit and not diverged(fit) else np.full(2, np.nan)
        axes.plot(ends, drawable(theta[0] + theta[1] * ends), label=labelled(tr, name, fit))
    axes.legend(loc="lower right")


def cost_curves(axes: Axes, tr: Tr, fits: dict[str, Result], unit: float = 1) -> None:
    need_one(list(fits.values()), "J_history")
    bounds = []
    for name, fit in fits.items():
        J = drawable(fit["J_history"] / unit) if fit.has("J_history") else np.empty(0)
        marker = "o" if len(J) == 1 else ""
        axes.plot(np.arange(1, len(J) + 1), J, marker=marker, label=labelled(tr, name, fit))
        # A diverging run is seen to start, and then to leave through the top.
        bounds += [J[:1], J[:1] * 0] if diverged(fit) else [J]
    finite = [values[np.isfinite(values)] for values in bounds]
    converging = [v for v in finite if len(v) > 1]
    if len(shown := np.concatenate(converging or finite)):
        low, high = shown.min(), shown.max()
        margin = 0.08 * (high - low) or 1
        bottom = 0 if 0 <= low < 0.25 * high else low - margin
        axes.set_ylim(bottom, high + margin if converging else 10 * high + margin)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel(tr("Iteration", "迭代次数"))


def rate_curves(
    figure: Figure, tr: Tr, rates: list[float], fits: list[Result], unit: float
) -> Axes:
    figure.set_size_inches(WIDE, 2.9)
    axes = figure.add_subplot()
    cost_curves(axes, tr, {f"α = {a:g}": fit for a, fit in zip(rates, fits, strict=True)}, unit)
    # The style has six kinds of line, and a study may have twelve rates.
    for line in axes.lines[6:]:
        line.set(marker="s", markersize=3, markevery=0.1)
    figure.legend(loc="outside right center")
    return axes


def price_labels(tr: Tr) -> tuple[str, str]:
    return (
        tr("Test districts, in order of actual price", "测试样本（按实际房价排序）"),
        tr("Price ($1000)", "房价（千美元）"),
    )


def sorted_prices(
    axes: Axes, tr: Tr, actual: Array, predicted: Result, marker_size: float = 3.5
) -> None:
    order, ranks = np.argsort(actual, kind="stable"), np.arange(1, len(actual) + 1)
    axes.plot(ranks, actual[order], "-", color="black", linewidth=1, label=tr("Actual", "实际值"))
    axes.set(ylim=(-12, 58), yticks=[0, 25, 50])
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if not predicted or predicted["diverged"]:
        word = tr("diverged", "发散") if predicted else tr("no result", "无结果")
        axes.text(
            0.5, 0.75, word, transform=axes.transAxes, ha="center", color=ORANGE, weight="bold"
        )
        return
    prices = predicted["prices"][order]
    low, high = axes.get_ylim()
    label = tr("Predicted", "预测值")
    axes.plot(ranks, drawable(prices), "o", color=BLUE, markersize=marker_size, label=label)
    if outside := np.count_nonzero(~((low <= prices) & (prices <= high))):
        words = tr(f"{outside} off the scale", f"{outside} 个点超出范围")
        axes.text(0.98, 0.04, words, transform=axes.transAxes, ha="right", color=ORANGE)
