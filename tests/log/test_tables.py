import zipfile

import openpyxl
import pytest

from lithoscope.errors import UsageError
from lithoscope.tables import read_table
from lithoscope.tables.sheets import MAX_MEGABYTES

COLUMNS = {"hole": ["hole id"], "from": ["depth from", "top"], "to": ["depth to"]}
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


def test_a_sheet_is_chosen_by_its_name_and_never_if_hidden(tmp_path):
    book = openpyxl.Workbook()
    for name in ("Drill runs", "Rock", "Old runs"):
        sheet = book.create_sheet(name)
        sheet.append(["from", "to"]), sheet.append([0, 1])
    sheet.sheet_state = "hidden"
    book.save(path := tmp_path / "site.xlsx")
    summary = read_table(path, COLUMNS, ["from", "to"], ["run"]).summary()
    assert summary.sheet == "Drill runs" and "Rock, Old runs" in summary.notes[0]
    assert read_table(f"{path}#rock", COLUMNS, ["from", "to"], ["run"]).summary().sheet == "Rock"


def test_a_workbook_s_errors_are_not_blanks_and_its_numbers_have_no_thousands(tmp_path):
    book = openpyxl.Workbook()
    for line in (["hole", "from", "to"], ["#N/A", "0,5", 1.125]):
        book.active.append(line)
    book.save(tmp_path / "runs.xlsx")
    (record,) = read_table(tmp_path / "runs.xlsx", COLUMNS, ["from", "to"])
    assert record.length_m("to") == 1.125
    with pytest.raises(UsageError, match="line 2: its hole is #N/A"):
        record.text("hole")


@pytest.mark.parametrize(
    ("encoding", "hole", "note"),
    [
        ("utf-8", "С-1", ""),
        ("utf-16", "Скв-1", ""),
        ("cp1252", "Süd-1", "joint at 45°"),
        ("cp1251", "Скв-1", "трещина по керну"),
        ("gbk", "钻孔1", "节理裂隙发育"),
        ("cp932", "BH1", "割れ目が多い"),
        ("cp1250", "BH1", "spękania"),
    ],
)
def test_text_in_a_windows_code_page(tmp_path, encoding, hole, note):
    text = f"hole,from,to,note\r\n{hole},0,1.5,{note}\r\n"
    path = saved(tmp_path, text.encode(encoding))
    assert read(path) == [(hole, 0, 1.5)]
    guessed = "guessed" in str(read_table(path, COLUMNS, ["from", "to"]).summary())
    assert guessed == (not hole.isascii() and not encoding.startswith("utf"))


@pytest.mark.parametrize(
    ("first", "second", "named"), [('"a', "b", True), ('"a', '6"', True), ('"a,\n2 b"', '6" b', False)]
)
def test_an_open_quote_swallows_no_lines(tmp_path, first, second, named):
    path = saved(tmp_path, f"hole,from,to,note\nBH1,0,1.5,{first}\nBH1,1.5,1203.25,{second}\n")
    assert read(path) == CLEAN
    problems = read_table(path, COLUMNS, ["from", "to"]).summary().problems
    assert [problem.problem[:15] for problem in problems] == ["Line 2: a quote"] * named


AGS = [
    ["GROUP", "LOCA"],
    ["HEADING", "LOCA_ID", "LOCA_REM"],
    ["DATA", "BH1", 'casing 6"'],
    ["GROUP", "WETH"],
    ["HEADING", "HOLE_ID", "WETH_TOP", "WETH_TO"],
    ["UNIT", "", "mm", "cm"],
    ["TYPE", "ID", "0DP", "0DP"],
    ["DATA", "BH1", "0", "150"],
    ["DATA", "BH1", "1500", "120325"],
]


def test_any_ags_group_is_found_by_its_headings_in_text_or_in_a_workbook(tmp_path):
    assert read(saved(tmp_path, "".join('"' + '","'.join(line) + '"\r\n' for line in AGS))) == CLEAN
    book = openpyxl.Workbook()
    for line in AGS[4:]:
        book.active.append(line)
    book.save(tmp_path / "ags.xlsx")
    assert read(tmp_path / "ags.xlsx") == CLEAN


def test_a_data_frame_is_a_table():
    frame = pytest.importorskip("pandas").DataFrame([*CLEAN, (None,) * 3], columns=["Hole ID", "From", "To"])
    assert read(frame) == read(frame.set_index("Hole ID")) == CLEAN


def test_the_summary_accounts_for_every_line_and_column(tmp_path):
    text = "Hole ID,from,to,Rock\nBH1,0,1,a\nBH1,1,x,b\n,,,note\nTotal,,2,\n"
    table = read_table(saved(tmp_path, text), COLUMNS, ["from", "to"])
    table.each(lambda record: record.length_m("to"), table)
    assert str(table.summary()).splitlines() == [
        "table.csv: 1 of 4 lines used.",
        '  Columns: "Hole ID" as hole, from, to. Not used: Rock.',
        "  Skipped line 3: faulty.",
        "  Skipped line 4: nothing in these columns.",
        "  Skipped line 5: a header or a total.",
    ]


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
        ('"**HOLE"\n"*HOLE_ID"\n"BH1"\n', "is AGS 3"),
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


def test_a_far_cell_of_an_opendocument_sheet_is_refused_before_it_is_loaded(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    far = f'<table:table-row><table:table-cell table:number-columns-repeated="9"/>{cell}</table:table-row>'
    with zipfile.ZipFile(tmp_path / "far.ods", "w") as book:
        book.writestr("content.xml", f"<table:table>{rows}{far}</table:table>")
    with pytest.raises(UsageError, match="too large"):
        read(tmp_path / "far.ods")
