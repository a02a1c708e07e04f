"""A job in feet speaks of small lengths in inches."""

import re

from log.log_kit import FULL, log_of

from lithoscope.drillcore.records.calibration import Calibration
from lithoscope.drillcore.records.drilling import Beta, Drilling


def test_conventions_give_millimetres_only_for_the_standard_s_own_length():
    given = {"row_length_m": 1, "diameter_mm": 63.5, "calibration": Calibration(sound_from_mm=127)}
    log = log_of({"BH1 0-10.jpg": FULL}, units="ft", **given)
    lengths = re.findall(r"[\d.]+ (?:in|mm)\b", " ".join(log.conventions))
    assert lengths == ["2.5 in", "3.94 in", "100 mm", "4.13 in", "3.74 in", "5 in"]


def test_problems_are_in_inches():
    (thick,) = log_of({"BH1.jpg": FULL}, units="ft", row_length_m=1, diameter_mm=85).problems
    assert "2.36 in thick, not 3.35 in" in thick.problem
    drilling = Drilling(betas={"bh 1": (Beta(0.2, 10),)}, files={"betas": "b.csv"})
    (beta,) = log_of({"BH1 0-10.jpg": FULL}, units="ft", drilling=drilling, reference_line="top").problems
    assert "within 1.97 in" in beta.problem
