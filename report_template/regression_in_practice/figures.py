"""The second report's figures. `tr` chooses between a label's English and its Chinese."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from autograder.report.lab import Result

Tr = Callable[[str, str], str]


def flat_curve(figure: Figure, tr: Tr, fit: Result, least: float) -> None:
    axes = figure.add_subplot(ylim=(0, 10), xlabel=tr("Iteration", "迭代次数"))
    series(axes, fit["J_history"] / 1e9, label=tr("Descent, α = 10⁻⁸", "梯度下降，α = 10⁻⁸"))
    axes.axhline(least / 1e9, color="black", linestyle="--", label=tr("The optimum", "最优值"))
    axes.set_ylabel(tr("Cost J, in 10⁹ $²", "代价 J（10⁹ 美元²）"))
    axes.legend()


def rate_search(figure: Figure, tr: Tr, search: Result) -> None:
    rates = search["rates"]
    axes = figure.add_subplot(xscale="log", ylim=(0, 400), ylabel=housing_cost(tr))
    costs = search["costs"][: len(rates)]
    shown = costs < 380
    axes.plot(rates[shown], costs[shown], "o-", label=tr("After 10 steps", "迭代 10 次后"))
    if not shown.all():
        label = tr("Diverged, off the scale", "发散，超出范围")
        axes.plot(rates[~shown], np.full(np.sum(~shown), 390), "^", markersize=6, label=label)
    axes.axvline(search["rate"], color="black", linestyle=":", label=tr("Chosen", "选定的学习率"))
    axes.set_xticks(rates, [f"{rate:.3g}" for rate in rates])
    axes.minorticks_off()
    axes.set_xlabel(tr("Learning rate α (logarithmic scale)", "学习率 α（对数刻度）"))
    axes.legend(loc="lower left")


def stochastic(figure: Figure, tr: Tr, single: Result, batch: Result) -> None:
    steps, epochs = side_by_side(figure)
    series(steps, single["losses"], linewidth=0.3)
    steps.set(xlabel=tr("Step", "迭代次数"), ylim=(0, 1300))
    steps.set_ylabel(tr("One example's loss, in ($1000)²", "单个样本的损失（千美元²）"))
    name = tr("Stochastic: mean loss", "随机：平均损失")
    series(
        epochs,
        single["means"],
        marker="o",
        label=name + tr(" (diverged)", "（发散）") * single["diverged"],
    )
    if batch.has("J_history"):
        series(epochs, batch["J_history"], marker="s", label=tr("Batch: cost J", "批量：代价 J"))
    epochs.set(xlabel=tr("Epoch", "轮数"), ylabel=housing_cost(tr), ylim=(0, 300))
    epochs.legend(loc="upper right")


def scalings(figure: Figure, tr: Tr, *runs: Result) -> None:
    names = (
        tr("Min–max", "最小-最大"),
        tr("Mean normalisation", "均值归一化"),
        tr("Z-scores", "标准化"),
    )
    axes = figure.add_subplot(ylim=(0, 100), ylabel=housing_cost(tr))
    if not any(run.has("J_history") for run in runs):
        runs[-1]["J_history"]  # reading the gap makes the figure one
    for name, run in zip(names, runs, strict=True):
        if run.has("J_history"):
            series(axes, run["J_history"], label=name, marker="o", markevery=[-1])
    axes.set(xscale="log", xlabel=tr("Iteration (logarithmic scale)", "迭代次数（对数刻度）"))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()


def curves(figure: Figure, tr: Tr, x: Any, y: Any, along: Any, fits: list[Result]) -> None:
    lines, errors = side_by_side(figure)
    for degree in (1, 2, len(fits)):
        lines.plot(
            along, fits[degree - 1]["line"] / 1000, label=tr(f"Degree {degree}", f"{degree} 次")
        )
    lines.scatter(x, y / 1000, s=12, color="0.5", label=tr("Training points", "训练点"))
    lines.set(xlabel="x", ylabel=tr("y (thousands)", "y（千）"), ylim=(0, 2800))
    lines.legend(loc="lower center")
    both_errors(errors, tr, fits, 1000)
    errors.set(xlabel=tr("Degree", "次数"), ylabel=tr("RMS error (thousands)", "均方根误差（千）"))
    errors.set_ylim(0, 500)


def residuals(figure: Figure, tr: Tr, predicted: Any, errors: Any) -> None:
    axes = figure.add_subplot(xlabel=tr("Predicted price ($1000)", "预测房价（千美元）"))
    axes.scatter(predicted, errors, s=6, label=tr("Districts", "各街区"))
    axes.axhline(0, color="black", linewidth=0.8, label=tr("No error", "零误差"))
    axes.set_ylabel(tr("Residual ($1000)", "残差（千美元）"))
    axes.legend(loc="upper left")


def splits(figure: Figure, tr: Tr, runs: list[Result]) -> None:
    axes = figure.add_subplot(xlabel=tr("Shuffle", "打乱方式序号"))
    both_errors(axes, tr, runs, 1, linestyle="none")
    axes.set_ylabel(tr("RMS error ($1000)", "均方根误差（千美元）"))


def housing_cost(tr: Tr) -> str:
    return tr("Cost, in ($1000)²", "代价（千美元²）")


def side_by_side(figure: Figure) -> tuple[Axes, Axes]:
    figure.set_size_inches(6.25, 2.8)
    grid = figure.add_gridspec(1, 2, wspace=0.08)
    return figure.add_subplot(grid[0]), figure.add_subplot(grid[1])


def series(axes: Axes, values: Any, **style: Any) -> None:
    """Values against 1, 2, 3... Huge ones are cut, since matplotlib would overflow on them."""
    axes.plot(np.arange(1, len(values) + 1), np.clip(values, -1e9, 1e9), **style)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10]))


def both_errors(axes: Axes, tr: Tr, runs: list[Result], unit: float, **style: Any) -> None:
    for key, name, marker in (
        ("training", tr("Training", "训练集"), "o"),
        ("test", tr("Test", "测试集"), "s"),
    ):
        series(axes, [run[key] / unit for run in runs], marker=marker, label=name, **style)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
