import openpyxl
import pytest

from lithoscope.errors import UsageError
from lithoscope.tables import read_table
from lithoscope.tables.sheets import MAX_MEGABYTES

COLUMNS = {"hole": ["hole id"], "from": ["depth from"], "to": ["depth to"]}
CLEAN = [("BH1", 0, 1.5), ("BH1", 1.5, 1203.25)]


def read(path):
    records = read_table(path, COLUMNS, ["from", "to"])
    return [(record.text("hole"), record.length_m("from"), record.length_m("to")) for record in records]


def saved(tmp_path, content):
    (path := tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "hole,from,to\nBH1,0,1.5\nBH1,1.5,1203.25",
        "\ufeffHOLE_ID;Depth From (m);depth-to [m]\r\nBH1;0;1,500\r\nBH1;1,5;1.203,25\r\n",
        'Runs, as drilled\n\n,,\nhole, from, to\n\n BH1 , 0, 1.500\n,,\nBH1,1.5,"1,203.25"\n',
        "sep=;\nto;note;from;hole\n1,5 m;a, b;0;BH1\n1 203,25;;150cm;BH1\n",
        "hole\tfrom\tto\n-\t(mm)\t(mm)\nBH1\t0\t1500\nhole\tfrom\tto\nBH1\t1500\t1203250\nTotal:\t\t9\n",
        "hole,From (ft),To (ft),From (m),To (m)\rBH1,0,4.92,0,1.5\rBH1,4.92,3947.7,1.5,1203.25\r",
    ],
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(tmp_path, text):
    assert read(saved(tmp_path, text)) == CLEAN


def test_a_workbook_s_sheet_is_found_under_its_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for line in (
        ["Runs"],
        [],
        [None, "Hole ID", "From", "To"],
        [None, 12, 0, "1,5"],
        [None, 12, 1.5, 1203.25],
    ):
        sheet.append(line)
    book.save(tmp_path / "runs.XLSX")
    assert read(tmp_path / "runs.XLSX") == [("12", *line[1:]) for line in CLEAN]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "runs.XLSX")
    with pytest.raises(UsageError, match="more than one sheet"):
        read(tmp_path / "runs.XLSX")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hole,from\nBH1,0\n", "no column for to"),
        ("", "no column for from"),
        ("from,to\n", "nothing under its header"),
        ("from,to,to\n0,1,2\n", "more than one column for to"),
        ("title\nfrom,to\n0,1\n1,abc\n", 'line 4: to is "abc"'),
        ("from,to\n0,nan\n", "not a number"),
        ("from,to\n0,1.2.3\n", "not a number"),
        ("from,to\n0,\n", "line 2: to is empty"),
        ('from,to\n0,"1,500"\n', "may mark decimals or thousands"),
        ("from,to\n0,0,1,5\n", "line 2: more cells than the header"),
    ],
)
def test_a_table_that_is_wrong_or_ambiguous_gives_its_cause(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read(saved(tmp_path, content))


def test_missing_damaged_and_huge_tables_are_refused(tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        read(tmp_path / "none.csv")
    (tmp_path / "bad.xlsx").write_text("from,to")
    with pytest.raises(UsageError, match=r"bad\.xlsx is not a workbook"):
        read(tmp_path / "bad.xlsx")
    with pytest.raises(UsageError, match="limit of 20 MB"):
        read(saved(tmp_path, b"0" * (MAX_MEGABYTES * 10**6 + 1)))
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(UsageError, match="cells"):
        read(tmp_path / "far.xlsx")
