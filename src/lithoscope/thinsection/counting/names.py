"""A sandstone's constituents, and its name by Garzanti (2016, 2019) and by Folk (1974)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lithoscope.thinsection.counting.mapping import Numbers, Shares

# Fragments of granite and gneiss are lithic grains to Garzanti, and feldspar to Folk.
GROUPS = ("Q", "F", "L", "granite", "matrix", "cement", "pore", "other")
GARZANTI = (("Q",), ("F",), ("L", "granite"))
FOLK = (("Q",), ("F", "granite"), ("L",))
PREFIXES = ("quartzo", "feldspatho", "litho")
ADJECTIVES = ("quartzose", "feldspathic", "lithic")
LEAST_POINTS = 20
SETTLED = 0.95
CHI_SQUARED_95 = 5.991  # with two degrees of freedom

QFL = tuple[float, float, float]


@dataclass(frozen=True)
class Constituent:
    """`group` is empty until the user gives one."""

    name: str
    group: str


USUAL = tuple(
    Constituent(*pair)
    for pair in (("quartz", "Q"), ("feldspar", "F"), ("lithic", "L"), ("pore", "pore"), ("other", "other"))
)


@dataclass(frozen=True)
class Name:
    """`chance` is that of a count of every pixel giving this name."""

    name: str
    chance: float
    runner_up: str | None
    runner_up_chance: float | None


@dataclass(frozen=True)
class Naming:
    """`qfl` is in percent, and `doubt` is the outline of its 95 % region."""

    qfl: QFL
    doubt: tuple[QFL, ...]
    garzanti: Name
    folk: Name

    @property
    def settled(self) -> bool:
        return self.garzanti.chance >= SETTLED


def garzanti_name(q: float, f: float, lithics: float) -> str:
    """Each that is over 10 % is named, the most abundant last.

    >>> garzanti_name(60, 25, 15), garzanti_name(70, 25, 5), garzanti_name(88, 7, 5)
    ('litho-feldspatho-quartzose', 'feldspatho-quartzose', 'quartzose')
    """
    percents = (q, f, lithics)
    *lesser, most = (at for at in sorted((2, 1, 0), key=percents.__getitem__) if percents[at] > 10)
    return "-".join([*(PREFIXES[at] for at in lesser), ADJECTIVES[most]])


def folk_name(q: float, f: float, lithics: float) -> str:
    """
    >>> folk_name(95, 5, 0), folk_name(80, 15, 5), folk_name(60, 25, 15), folk_name(60, 5, 35)
    ('quartzarenite', 'subarkose', 'lithic arkose', 'litharenite')
    """
    if q >= 95:
        return "quartzarenite"
    if q >= 75:
        return "subarkose" if f > lithics else "sublitharenite"
    if f >= lithics:
        return "arkose" if f >= 3 * lithics else "lithic arkose"
    return "feldspathic litharenite" if 3 * f >= lithics else "litharenite"


def name_rock(shares: Shares, constituents: Sequence[Constituent], points: int) -> Naming | str:
    """The names, or why there are none."""
    if points < LEAST_POINTS:
        return f"A name needs at least {LEAST_POINTS} named points."
    # A constituent in no group stands in the way only if its group could change the answer.
    first, *others = (
        _naming(shares, [each.group or assumed for each in constituents])
        for assumed in (GROUPS[::-1] if not all(each.group for each in constituents) else ["other"])
    )
    if any(_answer(other) != _answer(first) for other in others):
        loose = ", ".join(each.name for each in constituents if not each.group)
        return (
            f"The name depends on the group of {loose}. Give it in the review page, or in a column `group`."
        )
    return first


def _answer(naming: Naming | str) -> object:
    return naming if isinstance(naming, str) else (naming.garzanti.name, naming.folk.name)


def _naming(shares: Shares, groups: Sequence[str]) -> Naming | str:
    garzanti, folk = (np.array([np.isin(groups, pole) for pole in poles]).T for poles in (GARZANTI, FOLK))
    if (shares.mean @ garzanti).sum() <= shares.mean @ np.not_equal(groups, "pore") / 2:
        return "Quartz, feldspar and lithic grains are not over half of the solid rock, so it is not named."
    qfl, folks = (
        _percents(np.vstack([shares.mean @ poles, shares.draws(poles)])) for poles in (garzanti, folk)
    )
    return Naming(
        tuple(qfl[0].tolist()),
        _outline(qfl[0], qfl[1:]),
        _likeliest([garzanti_name(*each) for each in qfl.tolist()]),
        _likeliest([folk_name(*each) for each in folks.tolist()]),
    )


def _percents(poles: Numbers) -> Numbers:
    kept = poles + 1e-12
    return np.round(100 * kept / kept.sum(-1, keepdims=True), 6)


def _likeliest(names: list[str]) -> Name:
    """From the estimate's name, followed by those of the compositions that the points allow."""
    name, *drawn = names
    chances = Counter(drawn)
    chance = chances.pop(name, 0) / len(drawn)
    if not chances:
        return Name(name, chance, None, None)
    ((runner_up, times),) = chances.most_common(1)
    return Name(name, chance, runner_up, times / len(drawn))


def _outline(centre: Numbers, draws: Numbers) -> tuple[QFL, ...]:
    """The ellipse of a normal distribution, pressed into the triangle."""
    variances, axes = np.linalg.eigh(np.cov(draws.T))
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    radii = np.sqrt(CHI_SQUARED_95 * np.maximum(variances[1:], 0))
    ellipse = centre + np.column_stack([np.cos(turn), np.sin(turn)]) * radii @ axes[:, 1:].T
    return tuple((q, f, lithics) for q, f, lithics in _percents(np.maximum(ellipse, 0)).round(2).tolist())
