import shutil

import openpyxl
import pytest
from typer.testing import CliRunner

from lithoscope import compare_logs
from lithoscope.cli.main import app
from lithoscope.errors import UsageError


@pytest.fixture
def logged(site):
    """RQD 100 from 0 to 1 m, 50 to 2 m and 0 to 3 m; then a missing box."""
    site.add("Скв-1 0-3.png", ["s500 s500", "r500 s500", "r1000"])
    site.add("Скв-1 6-7.png", ["s800"])
    site.log(export="ags")
    return site


def compared(site, text):
    (path := site.photos / "hand.csv").write_text(text, "utf-8")
    return compare_logs(site.out, path)


@pytest.mark.parametrize(
    "text",
    [
        "hole,from,to,rqd\nСкв-1,0,1,90\nСкв-1,1,2,54\nСкв-1,2,4,10\nBH9,0,1,5\n",
        "From;To;RQD (m)\n0;1;0,9\n1;2;0,54\n2;4;0,2\n",
        "From,To,RQD %\n0,1,0.9\n1,2,0.54\n2,4,0.1\n",
        "From,To,RQD\n1,2,54%\n0,1,90%\n2,4,NI\n",
    ],
)
def test_error_and_bias_are_over_the_hand_log_s_own_runs(logged, text):
    result = compared(logged, text)
    (rqd,) = result.agreements
    assert (rqd.count, rqd.error, rqd.bias, rqd.worst) == (2, 7, 3, 10)
    assert result.pairs[2].photo is None
    assert "1,2,54,50,-4" in (logged.out / "comparison.csv").read_text("utf-8")
    assert "<svg" in (logged.out / "comparison.html").read_text("utf-8") and "<svg" in result._repr_html_()


def test_a_log_agrees_with_its_own_exports(logged):
    for name in ("log.ags", "intervals.csv"):
        agreements = compare_logs(logged.out, logged.out / name).agreements
        assert [found.index for found in agreements[:3]] == ["rqd", "tcr", "scr"]
        assert all(found.count == 2 and found.error <= 0.5 for found in agreements)


def test_a_workbook_is_read(logged):
    book = openpyxl.Workbook()
    for line in (["Hand log"], ["Top (ft)", "Base (ft)", "Recovery"], [0, 3, 95]):
        book.active.append(line)
    book.save(logged.photos / "hand.xlsx")
    assert compare_logs(logged.out, logged.photos / "hand.xlsx").agreements[0].bias == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,rqd\n0,1,0.9\n1,2,0.5\n", "a fraction or a length"),
        ("from,to,rqd\n0,1,155\n", "line 2: rqd is 155"),
        ("from,to,rqd\n0,2,50\n1,3,50\n", "overlap"),
        ("from,to,rock\n0,1,granite\n", "column for rqd"),
        ("from,to,rqd\n30,31,50\n", "lies wholly in the photos"),
        ("hole,from,to,rqd\nBH9,0,1,50\n", "no line for the photos' holes"),
    ],
)
def test_a_hand_log_that_cannot_be_compared_gives_the_cause(logged, text, message):
    with pytest.raises(UsageError, match=message):
        compared(logged, text)


def test_a_folder_without_a_log_is_refused(tmp_path):
    with pytest.raises(UsageError, match="holds no finished log"):
        compare_logs(tmp_path / "out", "hand.csv")
    assert not (tmp_path / "out").exists()


def test_the_hand_log_s_runs_are_tied_to_the_blocks(site):
    site.add("BH1 0-3.png", ["s900", "s300 b50 s600", "s900"])
    site.log()
    result = compared(site, "from,to,tcr\n0,1.5,80\n1.5,3,100\n")
    assert [pair.photo.tcr for pair in result.pairs] == [80, 100]


def test_the_command_says_what_it_read_and_what_it_left_out(logged):
    (path := logged.photos / "hand.csv").write_text("from,to,rqd,Rock\n0,1,90,a\n2,4,10,b\n40,41,143,c\n")
    done = CliRunner().invoke(app, ["compare", str(logged.out), str(path)])
    assert done.exit_code == 1
    for words in ("2 of 3 lines used", "Not used: Rock", "Скв-1 2-4 m", "Line 4: rqd is 143", "1 interval"):
        assert words in done.output


def test_data_frames_and_an_edited_photos_csv_are_tables(logged):
    pandas = pytest.importorskip("pandas")
    depths = pandas.read_csv(logged.out / "photos.csv").assign(hole="=A", from_m=[10, 16], to_m=[13, 17])
    runs = pandas.DataFrame({"hole": "=A", "from": [10, 16], "to": [13, 17]})
    log = logged.log(depths=depths, runs=runs)
    assert [table.lines_used for table in log.tables] == [2, 2] and not log.problems
    shutil.copy(logged.out / "photos.csv", copy := logged.out.with_name("edited.csv"))
    assert logged.log(depths=copy, runs=runs).intervals == log.intervals
    assert compare_logs(logged.out, runs.assign(RQD=[50, 80])).agreements[0].count == 2
