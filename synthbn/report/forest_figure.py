"""Forest plots as one figure, for a manuscript."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from synthbn.model.pooled import Member, Pooled, Summary
from synthbn.report.figures import COLOURS, GUIDE, house_style
from synthbn.report.forest import forest, result, title
from synthbn.report.wording import cut_short, derivation

_MOST_LINES = 55
"""What fits on a journal's page."""

_Line = tuple[str, Member | Summary | None, str]


def _lines(contrasts: Sequence[Pooled]) -> list[_Line]:
    """Every study if they fit, and else the pooled results alone."""
    if sum(len(one.members) + 2 for one in contrasts) > _MOST_LINES:
        return [(title(one), one.summary, f"{len(one.members)} studies, I² {one.summary.i2:.0f}%") for one in contrasts]
    lines: list[_Line] = []
    for one in contrasts:
        lines.append((title(one), None, ""))
        lines += [(m.study, m, f"weight {m.weight:.0f}%") for m in sorted(one.members, key=lambda m: -m.weight)]
        lines.append(("Pooled", one.summary, f"I² {one.summary.i2:.0f}%"))
    return lines


@house_style()
def forest_figure(contrasts: Sequence[Pooled], total: int) -> Figure:
    """`total` is the number of pooled contrasts, of which these may be only some."""
    lines = _lines(contrasts)
    axis, height = forest([line for _, line, _ in lines if line]), 0.135 * (len(lines) + 1) + 0.7
    figure = Figure(figsize=(6.6, height))
    axes = figure.add_axes((0.355, 0.6 / height, 0.225, 1 - 0.7 / height))
    axes.set(xscale="log", xlim=(axis.ticks[0], axis.ticks[-1]), ylim=(len(lines) - 0.3, -1.3), yticks=[])
    axes.set_xticks(axis.ticks, [axis.label(tick) for tick in axis.ticks], fontsize=8)
    some = f". The {len(contrasts)} of {total} contrasts with most studies" * (total > len(contrasts))
    axes.set_xlabel(f"Ratio (log scale); random effects, REML{some}", fontsize=8)
    axes.minorticks_off()
    axes.grid(False)
    axes.spines["left"].set_visible(False)
    axes.axvline(1, **GUIDE)

    def write(x: float, y: int, text: str, bold: bool = False) -> None:
        weight = "bold" if bold else "normal"
        axes.text(x, y, text, transform=axes.get_yaxis_transform(), va="center", size=7.5, weight=weight)

    def is_derived(line: Member | Summary | None) -> bool:
        return isinstance(line, Member) and bool(derivation(line))

    if any(is_derived(line) for _, line, _ in lines):
        figure.text(0.01, 0.08 / height, "† Converted or derived from the study’s printed result.", size=7.5)
    write(1.06, -1, "Ratio (95% CI)", bold=True)
    for y, (label, line, remark) in enumerate(lines):
        write(-1.56, y, cut_short(label, 38 if line else 90), bold=line is None)
        if line is None:
            continue
        low, centre, high = map(axis.clip, (line.lower, line.estimate, line.upper))
        if isinstance(line, Member):
            size = 2 + 0.4 * line.weight**0.5
            axes.plot([low, centre, high], [y] * 3, "s-", color=COLOURS[0], markevery=[1], ms=size, lw=1)
        else:
            axes.fill([low, centre, high, centre], [y, y - 0.35, y, y + 0.35], color="black", lw=0.5)
        write(1.06, y, result(line) + " †" * is_derived(line))
        write(2.08, y, remark)
    return figure
