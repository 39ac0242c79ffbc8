"""Five of ../scenes for Manim CE and, when PEER is `manimgl` or `manimgx`, for those."""

import os
from itertools import product

if os.environ.get("PEER") == "manimgl":
    from manimlib import *
    from manimlib import ShowCreation as Create
elif os.environ.get("PEER") == "manimgx":
    from manimgx import *
else:
    from manim import *

UNIT = 8 / 9  # Manim's frame is 8 units high, and ours 9.


def places(columns, rows, across, up):
    """The centres of a grid about the origin, bottom row first; the steps are in our units."""
    return [
        UNIT * ((column - (columns - 1) / 2) * across * RIGHT + (row - (rows - 1) / 2) * up * UP)
        for row, column in product(range(rows), range(columns))
    ]


def paint(shape, fill, opacity=1, outlined=False):
    shape.set_fill(fill, opacity)
    shape.set_stroke(WHITE, 4 if outlined else 0)
    return shape


class hello(Scene):
    def construct(self):
        box = paint(Square(2.25 * UNIT), "#2e8b57", outlined=True)
        self.play(Create(box))
        self.play(box.animate.shift(3 * UNIT * RIGHT).rotate(PI / 2), run_time=2)


class shapes(Scene):
    def construct(self):
        radii = [0.225 * UNIT, 0.09 * UNIT] * 5
        outline = [rotate_vector(radius * UP, index * TAU / 10) for index, radius in enumerate(radii)]
        stars = [paint(Polygon(*outline), "#ffa500", 0.5).shift(at) for at in places(40, 25, 0.36, 0.32)]
        self.add(*stars)
        self.play(*[Rotate(star, PI) for star in stars], run_time=2)


class morph(Scene):
    def construct(self):
        morphs = []
        for index, at in enumerate(places(20, 10, 0.72, 0.72)):
            before = paint(Square((0.56 - index / 2000) * UNIT), "#4682b4", outlined=True)
            after = paint(Circle(radius=0.28 * UNIT), "#b22222", outlined=True)
            morphs.append(Transform(before.shift(at), after.shift(at)))
        self.play(*morphs, run_time=2)


class text(Scene):
    def construct(self):
        lines = Text(12 * "Sphinx of black quartz, judge my vow; 0123456789.\n")
        lines.scale(9.5 / lines.get_width())
        self.play(Write(lines), run_time=2)


class long(Scene):
    def construct(self):
        for at in places(10, 6, 1.125, 1.125):
            box = paint(Square(0.56 * UNIT), "#2e8b57").shift(at)
            self.play(Create(box), run_time=0.5)
            self.play(Rotate(box, PI / 4), run_time=0.5)
