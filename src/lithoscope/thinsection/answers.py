"""What a model says of images and of slides."""

from dataclasses import dataclass, field

from lithoscope.errors import Problem

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Guess:
    label: str
    probability: float


@dataclass(frozen=True)
class Answer:
    """`guesses` are the likeliest classes, best first. `doubt` says why the model gives none of them."""

    guesses: tuple[Guess, ...]
    doubt: str = ""

    @property
    def best_guess(self) -> str:
        return self.guesses[0].label

    @property
    def confidence(self) -> float:
        """The probability that the best guess is right."""
        return self.guesses[0].probability

    @property
    def label(self) -> str:
        return UNKNOWN if self.doubt else self.best_guess


# For an earlier run's image that is no longer to be found.
UNSEEN = Answer((Guess(UNKNOWN, 0.0),), "Its photo has moved, so this model has not seen it.")


@dataclass(frozen=True)
class Likeness:
    """A training image that resembles a slide. `number` is its place among the model's examples."""

    number: int
    file: str
    label: str
    similarity: float


@dataclass(frozen=True)
class Explanation:
    """Pictures of why an image scores as `label`, named relative to OUT."""

    label: str
    shap: str
    routes: str | None = None


@dataclass(frozen=True)
class SectionImage:
    """`file` is the name in the tables, `path` is absolute, and `digest` is the content's SHA-256."""

    file: str
    path: str
    digest: str
    answer: Answer
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Slide:
    """`answer` is the model's, from all the images. `reviewed_label` is the user's, and prevails.

    An `earlier` slide was not among the run's images. It stays in the result because the user named it.
    """

    name: str
    answer: Answer
    images: tuple[SectionImage, ...]
    similar: tuple[Likeness, ...] = ()
    reviewed_label: str | None = None
    reviewed_by: str | None = None
    reviewed_at: str | None = None
    earlier: bool = False

    @property
    def label(self) -> str:
        return self.reviewed_label or self.answer.label

    @property
    def reviewed(self) -> bool:
        """Whether the user gave it a label, or accepted that it has none."""
        return self.reviewed_at is not None

    @property
    def rock(self) -> str | None:
        """The user's name for its rock. "Unknown" is no name."""
        return None if self.reviewed_label == UNKNOWN else self.reviewed_label


@dataclass(frozen=True)
class Classification:
    """One run over a set of images. `grouping` says how they were sorted into slides.

    `backbone` names the stored looks at the images; `examples` has the thumbnail of each `Likeness`.
    """

    model: str
    about: str
    classes: tuple[str, ...]
    grouping: str
    slides: tuple[Slide, ...]
    problems: tuple[Problem, ...] = ()
    backbone: str = ""
    examples: dict[int, bytes] = field(default_factory=dict)

    @property
    def images(self) -> list[SectionImage]:
        return [image for slide in self.slides for image in slide.images]
