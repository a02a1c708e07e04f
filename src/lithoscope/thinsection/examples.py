"""The training images that a user's model remembers, to show beside a slide and to be taught more."""

from dataclasses import dataclass

import msgspec
import numpy as np

from lithoscope.inference.model import Model
from lithoscope.inference.session import Floats
from lithoscope.thinsection.answers import Likeness
from lithoscope.thinsection.head import unit

EXAMPLES_FILE = "examples.msgpack"
MOST_SHOWN = 3


@dataclass(frozen=True)
class Example:
    """`direction` is the image's place in the head's space, as float16.

    `features` are those of its `Look`, if they are the kind that teaching uses.
    """

    file: str
    label: str
    slide: str
    digest: str
    direction: bytes
    thumbnail: bytes
    features: bytes = b""


class Examples:
    """`stored` is the content of a model's `EXAMPLES_FILE`, or empty."""

    def __init__(self, stored: bytes) -> None:
        self.stored = stored
        self.all = msgspec.msgpack.decode(stored, type=list[Example]) if stored else []
        self._directions = np.array([np.frombuffer(one.direction, "<f2") for one in self.all], np.float32)

    @classmethod
    def of(cls, model: Model) -> Examples:
        return cls((model.folder / EXAMPLES_FILE).read_bytes() if EXAMPLES_FILE in model.card.files else b"")

    def nearest(self, places: Floats) -> tuple[Likeness, ...]:
        """The examples most like any of a slide's images, each from a different slide."""
        if not self.all:
            return ()
        similarities = (unit(places) @ self._directions.T).max(0)
        found: dict[str, Likeness] = {}
        for number in np.argsort(-similarities).tolist():
            example, similarity = self.all[number], round(float(similarities[number]), 2)
            found.setdefault(example.slide, Likeness(number, example.file, example.label, similarity))
            if len(found) == MOST_SHOWN:
                break
        return tuple(found.values())
