import pytest
from log.log_kit import log_of

from lithoscope.drillcore.depth.orientation import dip_and_direction, hole_direction
from lithoscope.drillcore.records.drilling import Beta, Drilling, Station


@pytest.mark.parametrize(("line", "answer"), [("bottom", (70.03, 25.00)), ("top", (27.97, 88.26))])
def test_the_worked_answers(line, answer):
    assert dip_and_direction(225, 45, 60, 320, line) == pytest.approx(answer, abs=0.005)


def test_the_survey_is_followed_through_north():
    survey = [Station(0, 350, 60), Station(100, 10, 60)]
    assert (hole_direction(survey, 50)[0] + 180) % 360 == pytest.approx(180)
    assert hole_direction(survey, 500) == pytest.approx((10, 60))


def test_each_beta_goes_to_its_nearest_fracture_or_is_reported():
    betas = (Beta(0.31, 320, 60), Beta(0.6, 10), Beta(0.8, 10, 50))
    drilling = Drilling(
        survey={"bh 1": (Station(0, 225, 45),)}, betas={"bh 1": betas}, files={"betas": "b.csv"}
    )
    log = log_of({"BH1 0-1.jpg": ["s300 s40 s260 s400"]}, drilling=drilling, reference_line="bottom")
    assert [found.beta_deg for found in log.fractures] == [320, None, 10]
    assert [found.dip_deg and round(found.dip_deg, 2) for found in log.fractures] == [70.03, None, None]
    assert ["no alpha" in log.problems[0].problem, "no fracture" in log.problems[1].problem] == [True, True]
