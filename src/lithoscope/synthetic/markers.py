"""The faces of run blocks, tags, sample tickets and spacers, of any colour and material."""

import cv2
import numpy as np
from numpy.random import Generator

from lithoscope.synthetic.markings import placard
from lithoscope.synthetic.materials import COLOURS, Material
from lithoscope.synthetic.paint import INKS, Planes, Size, chance, colour, noise, pick, spread
from lithoscope.synthetic.pens import DARKS, LETTERS, REDS, Pen, depth_text, handwriting

HARDBOARD = (150, 110, 75), (120, 88, 62), (175, 135, 100), (200, 170, 130)
PAPERS = *[(238, 238, 238), (215, 225, 245)] * 4, (240, 220, 110), (240, 170, 180), (170, 220, 180)


def any_colour(rng: Generator) -> tuple[float, ...]:
    hsv = np.array([[[rng.uniform(0, 360), rng.uniform(0.35, 0.95), rng.uniform(140, 250)]]], np.float32)
    return tuple(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB).ravel().tolist())


def run_material(rng: Generator) -> Material:
    name, rgb = pick(
        rng,
        (
            *[("wood", pick(rng, COLOURS["wood"]))] * 3,
            *[("cardboard", pick(rng, HARDBOARD))] * 2,
            *[("plastic", any_colour(rng))] * 3,
            ("plastic", pick(rng, PAPERS[:2])),
            ("metal", pick(rng, COLOURS["metal"][:3])) if chance(rng, 0.5) else ("wood", PAPERS[0]),
        ),
    )
    return Material(name, rgb, 0.6 * rng.random() ** 2)


def written_face(rng: Generator, material: Material, size: Size, core_px: float) -> Planes:
    """Lines of writing along the longer side, or either way on a square."""
    turned = size[0] > size[1] * rng.uniform(0.9, 1.7)
    height, width = size[::-1] if turned else size
    face = material.sheet(rng, (height, width), core_px)
    count = int(rng.integers(1, 2 + min(4, int(height / core_px * 5))))
    lines = [pick(rng, ("", "", *LETTERS[:3])) + depth_text(rng) for _ in range(count)]
    if chance(rng, 0.2):
        face = placard(rng, (height, width), face, lines)
    else:
        _scrawl(rng, face, lines)
    return np.rot90(face, pick(rng, (1, 3)) * turned, (1, 2))


def _scrawl(rng: Generator, face: Planes, lines: list[str]) -> None:
    (height, width), strokes = face.shape[1:], []
    pitch = height / (len(lines) + 0.4)
    for number, line in enumerate(lines):
        tall = min(pitch * rng.uniform(0.5, 0.8), 1.8 * width / len(line))
        wide, middle = min(tall, 1.1 * width / len(line)), width / 2 + 1j * pitch * (number + 0.7)
        strokes += [middle + wide * each.real + 1j * tall * each.imag for each in handwriting(rng, line)]
    ink = pick(rng, (*DARKS[:4], *DARKS[:3], REDS[0])) if face.mean() > 75 else INKS[3]
    opacity = rng.uniform(0.7, 1) if chance(rng, 0.75) else rng.uniform(0.25, 0.6)  # or pencil
    Pen(colour(rng, ink), tall * spread(rng, 0.07, 0.2), opacity, 0.1).draw(rng, face, strokes)


def block_face(rng: Generator, size: Size, core_px: float) -> Planes:
    """A block from above, with one side in shade. It may be round, moulded with a rim, or face down."""
    material = run_material(rng)
    if chance(rng, 0.75):
        face = written_face(rng, material, size, core_px).copy()
    else:
        face = material.sheet(rng, size[::-1], core_px).transpose(0, 2, 1).copy()
    if chance(rng, 0.2):
        face *= 1 - rng.uniform(0.2, 0.5) * np.linspace(-1, 1, size[0], dtype=np.float32)[:, None] ** 2
    if material.name == "plastic" and chance(rng, 0.3):
        rim = max(1, round(core_px * rng.uniform(0.03, 0.1)))
        face[:, rim:-rim, rim:-rim] *= rng.uniform(0.55, 0.9)
    for side in (face, face.transpose(0, 2, 1)):
        side[:, :, : round(side.shape[2] * rng.uniform(0, 0.3) * chance(rng, 0.6))] *= rng.uniform(0.45, 0.9)
    return face


def leaning_face(rng: Generator, size: Size, core_px: float) -> Planes:
    """A tag on edge: its lit edge, and what shows of its face, foreshortened and in shade."""
    material = Material("cardboard", pick(rng, HARDBOARD), 0.2) if chance(rng, 0.5) else run_material(rng)
    square = size[0], size[0]
    face = (
        written_face(rng, material, square, core_px)
        if chance(rng, 0.65)
        else material.sheet(rng, square, core_px)
    )
    face = np.array([cv2.resize(plane, size[::-1], interpolation=cv2.INTER_AREA) for plane in face])
    face *= np.linspace(rng.uniform(0.4, 1), rng.uniform(0.2, 0.9), size[1], dtype=np.float32)
    edge = min(size[1], round(core_px * rng.uniform(0.025, 0.08)))
    face[:, :, :edge] = material.sheet(rng, (size[0], edge), core_px) * rng.uniform(0.6, 1.1)
    return face[:, :, :: pick(rng, (1, -1))]


def ticket_face(rng: Generator, size: Size) -> Planes:
    """A printed sample ticket: a number, with rules or a bar code."""
    lines = [
        pick(rng, ("", "SAMPLE", "ASSAY LAB")),
        f"{rng.integers(10**5, 10**7)}",
        *[" "] * rng.integers(3),
    ]
    face = placard(
        rng, size, colour(rng, pick(rng, PAPERS), 0.02), [line or " " for line in lines], printed=True
    )
    foot = face[:, round(0.72 * size[0]) : round(0.9 * size[0]), size[1] // 8 : -size[1] // 8]
    if chance(rng, 0.5):
        foot *= np.where(rng.random(foot.shape[2]) < 0.5, 0.25, 1)
    else:
        foot[:, ::6] *= 0.7
    return face


def tag_face(rng: Generator, core_px: float) -> Planes:
    """Anything small that may lie on the core: a sample ticket, a run tag or a sticker."""
    size = max(2, round(core_px * spread(rng, 0.25, 0.9))), max(2, round(core_px * spread(rng, 0.3, 1.2)))
    return ticket_face(rng, size) if chance(rng, 0.5) else written_face(rng, run_material(rng), size, core_px)


def bag_face(rng: Generator, size: Size, core_px: float) -> Planes:
    """A creased sample bag with its number."""
    face = written_face(
        rng, Material("plastic", pick(rng, (*PAPERS[:2], (220, 208, 180)))), size, 4 * core_px
    )
    return face * (1 - 0.2 * abs(noise(rng, size, core_px / 4, spread(rng, 0.5, 3))))


def spacer_face(rng: Generator, size: Size, core_px: float) -> Planes:
    """A length of foam, pipe or wood that keeps the place of core that was taken or lost."""
    foam = Material("foam", any_colour(rng) if chance(rng, 0.7) else COLOURS["foam"][0])
    material = foam if chance(rng, 0.7) else Material("wood", pick(rng, COLOURS["wood"][:4]))
    face = material.sheet(rng, size, core_px)
    if chance(rng, 0.5):
        _scrawl(rng, face, [pick(rng, ("CL", "SAL", "")) + depth_text(rng)])
    roundness = rng.uniform(0, 0.45) * (material is foam)
    return face * (1 - roundness * np.linspace(-1, 1, size[0], dtype=np.float32)[:, None] ** 2)
