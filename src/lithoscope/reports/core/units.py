"""Lengths as a job's reader expects them: metres and millimetres, or feet and inches."""

from typing import NamedTuple

from lithoscope.reports.page import number
from lithoscope.tables import METRES_IN


class Unit(NamedTuple):
    name: str

    @property
    def metres(self) -> float:
        return METRES_IN[self.name]

    @property
    def small_name(self) -> str:
        return "in" if self.name == "ft" else "mm"

    def show(self, *depths_m: float | None, decimals: int = 2) -> str:
        """
        >>> Unit("ft").show(36.576, 39.624)
        '120.00–130.00'
        """
        return "–".join(number(depth_m and depth_m / self.metres, decimals) for depth_m in depths_m)

    def named(self, *depths_m: float | None, decimals: int = 2) -> str:
        return f"{self.show(*depths_m, decimals=decimals)} {self.name}"

    def small(self, length_mm: float | None, decimals: int = 0) -> str:
        """A spacing, a gap or a diameter. Inches get one more decimal.

        >>> Unit("m").small(63.5, 1), Unit("ft").small(63.5, 1)
        ('63.5', '2.50')
        """
        length = length_mm and length_mm / 1000 / METRES_IN[self.small_name]
        return number(length, decimals + (self.name == "ft"))

    def rate(self, per_m: float | None) -> str:
        return number(per_m and per_m * self.metres, 1)
