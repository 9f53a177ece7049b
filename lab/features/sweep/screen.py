"""A sweep as bars in the terminal, and as a chart."""

import io
from collections.abc import Sequence

from lab.base.i18n import counted, t
from lab.features.sweep.rounds import SIDES, Size
from lab.render import layout


def bars(sizes: Sequence[Size], width: int) -> list[str]:
    longest = max(size.median(side) for size in sizes for side in SIDES)
    room = max(10, min(50, width - 56))
    rows = []
    for size in sizes:
        for side in SIDES:
            times = size.milliseconds[side]
            rows.append(
                [
                    counted("result.nodes", size.nodes) if side == SIDES[0] else "",
                    t(f"sweep.{side}"),
                    t("result.ms", ms=str(size.median(side)).rjust(len(str(longest)))),
                    f"{min(times)}-{max(times)}",
                    "#" * max(1, round(room * size.median(side) / longest)),
                ]
            )
    heading, *lines = layout.columns([["", "", *t("sweep.columns").split("|")], *rows])
    margin = " " * lines[0].index(t("sweep.script"))
    out = [heading]
    for index, size in enumerate(sizes):
        ratio = t("sweep.ratio", times=counted("result.times", size.ratio))
        out += [*lines[2 * index : 2 * index + 2], margin + ratio, ""]
    return out


def chart(sizes: Sequence[Size], repeat: int, form: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for shift, side, colour in zip((-0.2, 0.2), SIDES, ("#999999", "#0072b2"), strict=True):
        medians = [size.median(side) / 1000 for size in sizes]
        spread = [
            [abs(pick(size.milliseconds[side]) - size.median(side)) / 1000 for size in sizes]
            for pick in (min, max)
        ]
        places = [index + shift for index in range(len(sizes))]
        drawn = axes.bar(
            places, medians, 0.38, yerr=spread, capsize=4, color=colour, label=t(f"sweep.{side}")
        )
        axes.bar_label(
            drawn, [t("result.ms", ms=size.median(side)) for size in sizes], padding=3, fontsize=9
        )
    ratios = [t("result.slower", times=counted("result.times", size.ratio)) for size in sizes]
    ticks = [f"{counted('result.nodes', s.nodes)}\n{r}" for s, r in zip(sizes, ratios, strict=True)]
    axes.set_xticks(range(len(sizes)), ticks)
    axes.set_ylabel(t("sweep.seconds"))
    axes.set_title(t("sweep.chart_title", repeat=repeat), fontsize=11)
    axes.margins(y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    image = io.BytesIO()
    figure.savefig(image, format=form, dpi=150)
    return image.getvalue()
