"""Where the nodes go: the outcome in the middle, and its factors above and below, so that ten fit on one screen.

Each factor has a slot across the page. Past six on a side they lie like bricks, in two rows, and an arrow from the
outer row passes between two nodes of the inner one.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

Parents = Mapping[str, Sequence[str]]
Links = Collection[tuple[str, str]]

# Pixels, as in the stylesheet. The drawing stretches across to fill its panel.
_WIDTH = 700
_HEAD, _LINE, _STATE, _FOOT = 27, 15, 19, 5
_LETTER, _BESIDE_A_NAME = 8, 26
_LEAST_NODE, _MOST_NODE, _OUTCOME_WIDTH, _LEAST_OUTCOME_HEIGHT = 104, 148, 340, 98
_GAP, _BRICK_GAP, _LEAST_RISE, _MOST_RISE, _HEIGHT = 8, 14, 30, 120, 560
_ARC, _ARROWHEAD = 26, 6
_MOST_ON_ONE_SIDE, _MOST_IN_A_ROW = 4, 6


@dataclass(frozen=True)
class Box:
    centre: float
    top: float
    width: float
    height: float

    def edge(self, direction: int) -> float:
        """The lower for 1, and the upper for -1."""
        return self.top + self.height * (direction > 0)


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    boxes: dict[str, Box]
    arrows: dict[tuple[str, str], str]
    """SVG paths, by the parent and the child."""
    links: list[str]


def lay_out(parents: Parents, states: Mapping[str, int], outcome: str, links: Links) -> Layout:
    """`parents` is a tree that ends in `outcome`, and `states` counts those of each node. `links` join factors."""
    sides = _sides(parents, outcome, links)
    is_bricks = any(len(_factors(parents, side)) > _MOST_IN_A_ROW for side in sides)
    slots = [_slots(parents, side, is_bricks) for side in sides]
    span, gap = (2, _BRICK_GAP) if is_bricks else (1, _GAP)
    columns = [max(side.values(), default=0) + span for side in slots]
    width = max(_WIDTH, max(columns) * (_LEAST_NODE + gap) / span)
    centres, widths = {outcome: width / 2}, {outcome: float(_OUTCOME_WIDTH)}
    for side, count in zip(slots, columns, strict=True):
        pitch = min(width / count, (_MOST_NODE + 2 * gap) / span)
        centres |= {name: width / 2 + (slot - (count - span) / 2) * pitch for name, slot in side.items()}
        widths |= dict.fromkeys(side, min(_MOST_NODE, span * pitch - gap))
    heights = {name: _height(name, states[name], widths[name]) for name in centres}
    heights[outcome] = max(_LEAST_OUTCOME_HEIGHT, _height("", states[outcome], _OUTCOME_WIDTH) + 2 * _FOOT)
    above, below = (_rows(parents, side, is_bricks) for side in slots)
    rows = [*above, [outcome], *reversed(below)]
    depths = [max(heights[name] for name in row) for row in rows]
    margin = _ARC if links else 0
    rise = min(_MOST_RISE, max(_LEAST_RISE, (_HEIGHT - 2 * margin - sum(depths)) // max(1, len(rows) - 1)))
    boxes, top = {}, float(margin)
    for number, (row, depth) in enumerate(zip(rows, depths, strict=True)):
        for name in row:
            own_top = top + (depth - heights[name]) * (number < len(above))
            boxes[name] = Box(centres[name], own_top, widths[name], heights[name])
        is_between_bricks = is_bricks and number in (0, len(rows) - 2)
        top += depth + (gap if is_between_bricks else rise)
    arrows = {pair: path for child in parents for pair, path in _arrows(boxes, parents[child], child, rise)}
    arcs = [_arc(boxes[a], boxes[b], boxes[outcome]) for a, b in links]
    return Layout(width, max(box.edge(1) for box in boxes.values()) + margin, boxes, arrows, arcs)


def _factors(parents: Parents, names: Sequence[str]) -> list[str]:
    return [each for name in names for each in (_factors(parents, parents[name]) if parents.get(name) else [name])]


def _sides(parents: Parents, outcome: str, links: Links) -> tuple[list[str], list[str]]:
    """The outcome's parents in two even halves, with linked factors together where that fits."""
    members = _linked_together(parents[outcome], links)
    if len(_factors(parents, members)) <= _MOST_ON_ONE_SIDE:
        return members, []
    dealt: tuple[list[str], list[str]] = [], []
    for name in sorted(members, key=lambda name: -len(_factors(parents, [name]))):
        min(dealt, key=lambda side: len(_factors(parents, side))).append(name)

    def cost(sides: tuple[list[str], list[str]]) -> tuple[int, ...]:
        widest = max(len(_factors(parents, side)) for side in sides)
        return max(widest, _MOST_IN_A_ROW), sum((a in sides[0]) != (b in sides[0]) for a, b in links), widest

    return min([*((members[:cut], members[cut:]) for cut in range(len(members), 0, -1)), dealt], key=cost)


def _linked_together(names: Sequence[str], links: Links) -> list[str]:
    ordered: list[str] = []

    def visit(name: str) -> None:
        if name in names and name not in ordered:
            ordered.append(name)
            for a, b in links:
                if name in (a, b):
                    visit(b if a == name else a)

    for name in names:
        visit(name)
    return ordered


def _slots(parents: Parents, side: Sequence[str], is_bricks: bool) -> dict[str, float]:
    """A group lies midway between its outermost factors. Among bricks, a group of one needs a spare slot each side."""
    slots: dict[str, float] = {}
    free = 0

    def place(name: str) -> None:
        nonlocal free
        if not parents.get(name):
            slots[name], free = free, free + 1
            return
        factors = _factors(parents, [name])
        spare = is_bricks and len(factors) == 1
        free += spare and bool(slots)
        for parent in parents[name]:
            place(parent)
        slots[name], free = mean([slots[factors[0]], slots[factors[-1]]]), free + spare

    for name in side:
        place(name)
    return slots


def _rows(parents: Parents, slots: Mapping[str, float], is_bricks: bool) -> list[list[str]]:
    """From the outside in."""

    def level(name: str) -> int:
        return 1 + max(0, *map(level, parents[name])) if parents.get(name) else -(is_bricks and slots[name] % 2 == 0)

    return [[name for name in slots if level(name) == row] for row in sorted(set(map(level, slots)))]


def _height(name: str, states: int, width: float) -> int:
    is_wrapped = len(name) * _LETTER > width - _BESIDE_A_NAME
    return _HEAD + _LINE * is_wrapped + _STATE * states + _FOOT


def _arrows(
    boxes: Mapping[str, Box], parents: Sequence[str], child: str, rise: float
) -> Iterator[tuple[tuple[str, str], str]]:
    """Each runs straight along its own slot, and bends only in the last gap."""
    target = boxes[child]
    for direction in (1, -1):
        sources = [name for name in parents if (target.top - boxes[name].top) * direction > 0]
        for number, name in enumerate(sorted(sources, key=lambda name: boxes[name].centre)):
            x, y = boxes[name].centre, boxes[name].edge(direction)
            end_x = target.centre + target.width * 0.9 * ((number + 0.5) / len(sources) - 0.5)
            bend = target.edge(-direction) - direction * rise
            end_y = target.edge(-direction) - direction * _ARROWHEAD
            middle = (bend + end_y) / 2
            curve = f"C{x:.1f},{middle} {end_x:.1f},{middle - direction * _ARROWHEAD} {end_x:.1f},{end_y}"
            yield (name, child), f"M{x:.1f},{y}V{bend}{curve}"


def _arc(a: Box, b: Box, outcome: Box) -> str:
    """Round the outside of a row, or else across the middle."""
    out_a, out_b = (1 if box.top > outcome.top else -1 for box in (a, b))
    if out_a != out_b:
        return f"M{a.centre:.1f},{a.edge(-out_a)}L{b.centre:.1f},{b.edge(-out_b)}"
    reach = out_a * (max(out_a * a.edge(out_a), out_a * b.edge(out_b)) + _ARC)
    return (
        f"M{a.centre:.1f},{a.edge(out_a)}C{a.centre:.1f},{reach} {b.centre:.1f},{reach} {b.centre:.1f},{b.edge(out_b)}"
    )
