import pytest

from lithoscope.drillcore.records.drilling import Beta, Run, Station
from lithoscope.drillcore.tables.hand_log import read_hand_log
from lithoscope.drillcore.tables.runs import read_intervals, read_runs
from lithoscope.drillcore.tables.survey import read_betas, read_collars, read_survey
from lithoscope.errors import UsageError

PHOTOS = {"BH1": [(0, 2), (2, 4)]}


@pytest.fixture
def table(tmp_path):
    def saved(text, name="table.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return saved


def ags(**groups):
    """Each group from its headings, its units and its lines."""
    lines = []
    for name, (headings, units, *data) in groups.items():
        lines += [f"GROUP,{name}", f"HEADING,{headings}", f"UNIT,{units}", *(f"DATA,{line}" for line in data)]
    return "".join('"' + line.replace(",", '","') + '"\r\n' for line in lines)


CORE = ("LOCA_ID,CORE_TOP,CORE_BASE,CORE_PREC,CORE_RQD", ",m,m,%,%", "BH1,0,2,90,0", "BH1,2,4,100,1")


def causes(summary):
    return " ".join(problem.problem for problem in summary.problems)


@pytest.mark.parametrize(
    "text",
    [
        "from,to,loss\n0,2,0.2\n2,4,\n",
        "from,to,Loss (%)\n0,2,10\n2,4,nil\n",
        "from,to,Recovery (m)\n0,2,1.8\n2,4,2.1\n",
        "from,to,Rec %\n0,2,0.9\n2,4,1\n",
        "from,to,TCR\n0,2,90\n2,4,n/a\n2,4,n/a\n",
        "Pozo,from,to,loss\nBH2,0,2,1\nBH1,0,2,0.2\n,2,4,\n",
        "Run,Box,Size,from,to,loss,Rock\nR1,Box 1,HQ,0,2,0.2,G1\nR2,Box 2,HQ,2,4,,G1\n",
        ags(GEOL=("LOCA_ID,GEOL_TOP,GEOL_BASE", ",m,m", "BH1,0,9"), CORE=CORE),
    ],
)
def test_runs_and_their_loss_however_they_are_given(table, text):
    runs, summary = read_runs(table(text), PHOTOS)
    losses = {hole: [(run.from_m, run.to_m, run.loss_m) for run in own] for hole, own in runs.items()}
    assert (losses, summary.problems) == ({"bh 1": [(0, 2, 0.2), (2, 4, 0)]}, ())


def test_a_recovery_says_that_the_rest_was_recovered_and_a_loss_does_not(table):
    runs, _ = read_runs(table("from,to,loss,TCR (%)\n0,2,0.2,\n2,4,,100\n4,6,,\n"), PHOTOS)
    assert [run.has_recovery for run in runs["bh 1"]] == [False, True, False]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("BH1,4,5,9", "Line 4: 9 m of core loss does not fit"),
        ("BH1,5,4,", "Line 4: from 5 to 4"),
        ("BH1,0.4,50,", "Line 4: these depths overlap those of 2 other lines"),
        ("BH1,8,10,\nBH1,9,11,", "Line 4: these depths overlap those of line 5. Line 5:"),
        ("#REF!,4,5,\n,5,6,", "Line 4: its hole is #REF!, a spreadsheet's error. Line 5: it names no hole"),
        ('BH1,"4,5,\nBH2,5,6,', "Line 4: a quote is never closed"),
        ("BH1,4,5,5,", "Line 4:"),
    ],
)
def test_a_faulty_line_is_named_and_the_rest_are_used(table, line, cause):
    runs, summary = read_runs(table(f"hole,from,to,loss\nBH1,0,2,\nBH1,2,4,\n{line}\n"), PHOTOS)
    assert runs == {"bh 1": (Run(0, 2), Run(2, 4))}
    assert summary.lines_used == 2 and cause in causes(summary)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to\n0,2\n1.5,3\n", "line 2: these depths overlap those of line 3"),
        ("from,to,recovered\n0,1.5,95\n", "far more is recovered"),
        ("from,to,recovery\n0,3,3\n", "a fraction or a length"),
        ("from (yd),to (yd)\n0,3\n", 'not in "yd"'),
        ("hole,from,to\nBH2,0,1\n", "no line for the photos' holes, which are BH1. It has BH2"),
        ("Borehole: BH-02\nfrom,to\n0,1\n", "It has BH-02"),
        ("from,to,Site\n0,1,BH9\n", '"Site" may be the hole'),
        ("Collar,from,to\nDD 07,0,1\nDD 07,1,2\n", '"Collar" may be the hole'),
        ("from,to,point\n0,1,7\n1,2,7\n0,1,8\n", '"point" may be the hole'),
        (ags(GEOL=("LOCA_ID,GEOL_TOP,GEOL_BASE", ",m,m", "BH1,0,9")), "no CORE group"),
    ],
)
def test_runs_that_cannot_be_used_are_refused(table, text, message):
    with pytest.raises(UsageError, match=message):
        read_runs(table(text), PHOTOS)


def test_several_holes_need_each_line_s_hole(table):
    with pytest.raises(UsageError, match="several holes"):
        read_runs(table("from,to\n0,1\n"), {"BH1": [], "BH2": []})


@pytest.mark.parametrize(
    "text",
    [
        "BHID,From (ft),To (ft),Recovered\nbh-1,5,10,4\nBH2,0,5,\n",
        "Hole,Depth (ft),,Loss\n,From,To,(in)\nBH1,5,10,12\nBH2,10,15,\n",
        "Depths in feet\nBoring No.,Top of run,Bottom of run,Loss\nBH1,5,10,1\nBH2,10,15,nil\n",
        "BH No,Run Start (ft bgs),Run End (ft bgs),Loss\nBH1,5,10,1\nBH1,,,\nBH2,10,15,\n",
        "Units:,feet\nLogged by AB\nHole,From,To,Loss\nBH1,5,10,1\n",
        "Location ID,From,To in ft,Loss\nBH1,5,10,1\nBH2,10,15,\n",
        "Hole,From,To,Unit,Loss\nBH1,5,10,ft,1\nBH2,10,15,ft,\n",
        "Hole,From,To,Loss\nBH1,5,10’,1\nBH2,10,15’,\n",
    ],
)
def test_neither_the_hole_nor_the_unit_is_lost_however_a_table_gives_them(table, text):
    ((hole, (run,)),) = read_runs(table(text), PHOTOS)[0].items()
    assert (hole, run.from_m, run.to_m, run.loss_m) == ("bh 1", 1.524, 3.048, 0.3048)


def test_a_hole_that_only_fills_another_s_gap_is_named(table):
    text = "hole,from,to\nBH1,0,2\nBH1,4,6\nBH2,0,2\nBH2,2,4\nBH3,6,9\nBH7,2,4\n"
    summary = read_runs(table(text), PHOTOS)[1]
    assert causes(summary) == "Line 7: hole BH7 has no photos, but fills a gap in BH1. Is it mistyped?"


def test_a_table_that_misses_the_photos_says_so(table):
    summary = read_intervals(table("hole,from,to\nBH1,6.6,13.1\n"), PHOTOS | {"BH2": [(0, 1)]})[1]
    assert "No line meets the photos of BH1" in causes(summary) and "no line for hole BH2" in causes(summary)


@pytest.mark.parametrize(
    ("text", "plunges"),
    [
        ("depth,azimuth,Dip\n0,225,-60\n9,225,\n", [60]),
        ("depth,azimuth,Dip\n0,225,0\n9,225,-2\n", [0, 2]),
        ("hole,depth,azimuth,dip\nBH1,0,225,60\nBH2,0,9,-999\nBH3,0,9,n/a\n", [60]),
        ("depth,Azimuth (grid),Dip_corrected\n0,225,60\n", [60]),
        ("Point,depth,azimuth,plunge\nBH1,0,225,-60\nBH1,9,225,5\nBH2,4,10,9\n", [-60, 5]),
        ("depth,azimuth,dip\n0,225,60\n9,225,61\n9,10,61\n", [60]),
        (
            ags(HORN=("LOCA_ID,HORN_TOP,HORN_BASE,HORN_ORNT,HORN_INCL", ",m,m,deg,deg", "BH1,0,9,225,60")),
            [60],
        ),
    ],
)
def test_surveys(table, text, plunges):
    stations = tuple(Station(9 * index, 225, plunge) for index, plunge in enumerate(plunges))
    assert read_survey(table(text), PHOTOS)[0] == {"bh 1": stations}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("depth,azimuth,dip\n0,225,-5\n50,225,5\n", "both signs"),
        ("hole,depth,azimuth,dip\nBH1,0,225,30\nBH2,0,90,-60\n", "30 on line 2 and -60 on line 3"),
        ("depth,mag azimuth,UTM azimuth,dip\n0,225,230,5\n", '"mag azimuth" and "UTM azimuth"'),
    ],
)
def test_a_survey_that_could_be_read_two_ways_is_refused(table, text, message):
    with pytest.raises(UsageError, match=message):
        read_survey(table(text), PHOTOS)


@pytest.mark.parametrize(("heading", "said"), [("dip", "taken as downwards"), ("plunge", "taken as upwards")])
def test_the_way_that_a_hole_was_taken_to_go_is_said(table, heading, said):
    assert said in str(read_survey(table(f"depth,azimuth,{heading}\n0,225,-30\n"), PHOTOS)[1])


def test_collars_whose_dips_have_both_signs_give_positions_but_no_directions(table):
    collars, summary = read_collars(table("hole,level,dip\nBH1,50,30\nBH2,52,-60\n"), PHOTOS)
    assert (collars["bh 1"].level_m, collars["bh 1"].course, collars["bh 1"].has_doubtful_dip) == (
        50,
        (),
        True,
    )
    assert "both signs" in summary.problems[0].problem


def test_betas_come_from_ags_discontinuities(table):
    text = ags(DISC=("LOCA_ID,DISC_TOP,DISC_ALPH,DISC_BETA", ",m,deg,deg", "BH1,1,60,40", "BH1,2,50,"))
    betas, summary = read_betas(table(text), PHOTOS)
    assert (betas, summary.skipped) == ({"bh 1": (Beta(1, 40, 60),)}, {"no beta": (5,)})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (ags(CORE=CORE), [(90, 0), (100, 1)]),
        ("from,to,TCR %,RQD %\n0,2,90,0\n2,4,100,1\n", [(90, 0), (100, 1)]),
        ("from,to,TCR %,RQD %\n0,2,0.9,0\n2,4,1,1\n", [(90, 0), (100, 100)]),
        ("from,to,Recovery,Rec %,Field RQD\n0,2,2,100,5\n", [(100, None)]),
        ("from,to,RQD %\n0,2,40\n2,4,0.65\n4,6,50\n", [(None, 40), (None, 50)]),
    ],
)
def test_a_hand_log_s_shares(table, text, values):
    assert [(line.tcr, line.rqd) for line in read_hand_log(table(text), PHOTOS)[0]] == values


def test_one_is_neither_one_nor_a_hundred_per_cent_unless_something_decides(table):
    with pytest.raises(UsageError, match="may be 1 % or 100 %"):
        read_hand_log(table("from,to,RQD %\n0,2,0\n2,4,1\n"), PHOTOS)


def test_a_frequency_is_per_unit_of_depth_unless_it_names_its_own(table):
    for heading, per_m in (("FF", 10), ("FF (/m)", 3.048)):
        (line,), (summary,) = read_hand_log(table(f"from (ft),to (ft),{heading}\n0,5,3.048\n"), PHOTOS)
        assert line.fractures_per_m == pytest.approx(per_m)
        assert ("per ft" in str(summary)) == (heading == "FF")


def test_the_fracture_index_of_ags_zones_is_averaged_over_each_run_that_they_cover(table):
    zones = ("BH1,0,0.5,10", "BH1,0.5,1,NI", "BH1,1,3,4", "BH1,3,4,>20")
    text = ags(CORE=CORE, FRAC=("LOCA_ID,FRAC_FROM,FRAC_TO,FRAC_FI", ",m,m,", *zones))
    lines, summaries = read_hand_log(table(text), PHOTOS)
    assert [line.fractures_per_m for line in lines] == [6, None]
    assert [(summary.sheet, summary.lines_used) for summary in summaries] == [("CORE", 2), ("FRAC", 3)]
