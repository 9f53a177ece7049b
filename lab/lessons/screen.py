"""A sweep as bars in the terminal, and as a chart."""

import io
from collections.abc import Sequence
from itertools import product

from lab.core.i18n import counted, t
from lab.lessons.rounds import SIDES, Size
from lab.render import layout


def bars(sizes: Sequence[Size], width: int) -> list[str]:
    longest = max(size.median(side) for size, side in product(sizes, SIDES))
    room = max(10, min(50, width - 56))
    rows = []
    for size, side in product(sizes, SIDES):
        times, median = size.milliseconds[side], size.median(side)
        nodes = counted("result.nodes", size.nodes) if side == SIDES[0] else ""
        time = t("result.ms", ms=str(median).rjust(len(str(longest))))
        bar = "#" * max(1, round(room * median / longest))
        rows.append([nodes, t(f"sweep.{side}"), time, f"{min(times)}-{max(times)}", bar])
    heading, *table = layout.columns([["", "", *t("sweep.columns").split("|")], *rows])
    margin = " " * table[0].index(t("sweep.script"))
    lines = [heading]
    for index, size in enumerate(sizes):
        ratio = t("sweep.ratio", times=counted("result.times", size.ratio))
        lines += [*table[2 * index : 2 * index + 2], margin + ratio, ""]
    return lines


def chart(sizes: Sequence[Size], repeat: int, form: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    ticks = []
    for index, size in enumerate(sizes):
        for shift, side, colour in zip((-0.2, 0.2), SIDES, ("#999999", "#0072b2"), strict=True):
            times, median = size.milliseconds[side], size.median(side)
            spread = [[(median - min(times)) / 1000], [(max(times) - median) / 1000]]
            bar = axes.bar(index + shift, median / 1000, 0.38, yerr=spread, capsize=4, color=colour)
            axes.bar_label(bar, [t("result.ms", ms=median)], padding=3, fontsize=9)
            if index == 0:
                bar.set_label(t(f"sweep.{side}"))
        ratio = t("result.slower", times=counted("result.times", size.ratio))
        ticks.append(f"{counted('result.nodes', size.nodes)}\n{ratio}")
    axes.set_xticks(range(len(sizes)), ticks)
    axes.set_ylabel(t("sweep.seconds"))
    axes.set_title(t("sweep.chart_title", repeat=repeat), fontsize=11)
    axes.margins(y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    image = io.BytesIO()
    figure.savefig(image, format=form, dpi=150)
    return image.getvalue()
