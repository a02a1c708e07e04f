"""A drawing that is made once and shown as SVG or on a PDF page. y runs down."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

from markupsafe import Markup, escape

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

INK, MUTED, RULE, WASH, ACCENT = "#1d2730", "#5b6770", "#d9dee2", "#f4f6f7", "#17607d"
CAP_HEIGHT = 0.72


class Paint(NamedTuple):
    """How shapes are filled and outlined. Higher layers lie on top, and text lies above all."""

    fill: str | None = None
    stroke: str | None = None
    width: float = 0.5
    dash: float = 0
    layer: int = 0


class Font(NamedTuple):
    """`halo` is the colour of an outline that keeps text legible on a photo; only SVG shows it."""

    size: float
    colour: str = INK
    anchor: Anchor = "start"
    bold: bool = False
    halo: str | None = None


@dataclass
class Drawing:
    """Shapes are kept by paint, so that thousands of them make a few paths."""

    width: float
    height: float
    shapes: dict[Paint, list[Sequence[Point]]] = field(default_factory=lambda: defaultdict(list))
    texts: dict[Font, list[tuple[float, float, str]]] = field(default_factory=lambda: defaultdict(list))

    def add(self, paint: Paint, *points: Point) -> None:
        """A line through the points, or a polygon if the paint has a fill."""
        self.shapes[paint].append(points)

    def box(self, paint: Paint, left: float, top: float, right: float, bottom: float) -> None:
        self.add(paint, (left, top), (right, top), (right, bottom), (left, bottom))

    def outline(self, paint: Paint, left: float, top: float, right: float, bottom: float) -> None:
        self.add(paint, (left, top), (right, top), (right, bottom), (left, bottom), (left, top))

    def diamond(self, paint: Paint, x: float, y: float, radius: float) -> None:
        self.add(paint, (x - radius, y), (x, y - radius), (x + radius, y), (x, y + radius))

    def text(self, font: Font, x: float, y: float, words: str) -> None:
        """Words whose capitals are centred on `y`."""
        if words:
            self.texts[font].append((x, y + font.size * CAP_HEIGHT / 2, words))

    def lines(self, font: Font, x: float, y: float, lines: Sequence[str], leading: float) -> None:
        for index, line in enumerate(lines):
            self.text(font, x, y + index * leading, line)

    def layers(self) -> list[tuple[Paint, list[Sequence[Point]]]]:
        return sorted(self.shapes.items(), key=lambda item: item[0].layer)

    def svg(self) -> Markup:
        box = f"0 0 {self.width:.1f} {self.height:.1f}"
        parts = "".join((*self._svg_paths(), *self._svg_texts()))
        return Markup(f'<svg viewBox="{box}" stroke-linejoin="round">{parts}</svg>')

    def _svg_paths(self) -> Iterator[str]:
        for paint, shapes in self.layers():
            end = "z" if paint.fill else ""
            form = "".join(f"M{'%.1f %.1f ' * len(points)}{end}" for points in shapes)
            outline = f' stroke="{paint.stroke}" stroke-width="{paint.width}"' if paint.stroke else ""
            dash = f' stroke-dasharray="{paint.dash}"' if paint.dash else ""
            path = form % tuple(chain.from_iterable(chain.from_iterable(shapes)))
            yield f'<path fill="{paint.fill or "none"}"{outline}{dash} d="{path}"/>'

    def _svg_texts(self) -> Iterator[str]:
        for font, texts in self.texts.items():
            weight = ' font-weight="600"' if font.bold else ""
            halo = f' stroke="{font.halo}" stroke-width="{font.size / 5}" paint-order="stroke"'
            yield f'<g font-size="{font.size}" fill="{font.colour}" text-anchor="{font.anchor}"'
            yield f"{weight}{halo if font.halo else ''}>"
            yield from (f'<text x="{x:.1f}" y="{y:.1f}">{escape(words)}</text>' for x, y, words in texts)
            yield "</g>"
