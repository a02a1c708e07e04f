import csv
import io

import numpy as np
import pytest

from lithoscope.errors import Problem
from lithoscope.reports.csv_files import csv_text, problems_csv


def read(text, encoding="utf-8"):
    return list(csv.DictReader(io.StringIO(text.encode().decode(encoding), newline="")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("name", ["K-DD-53_BOX (41)", "Скв. 888-06 139,9", "钻孔", 'a "b"; c\nd', "1+2 - 3"])
def test_names_come_back_unchanged_to_any_reader(name, encoding):
    (row,) = read(problems_csv([Problem(name, "Damaged.")]), encoding)
    assert (row["file"], row["problem"]) == (name, "Damaged.")


def test_excel_is_told_the_encoding_only_when_it_needs_to_be():
    assert csv_text(["hole"], [["Скв"]]).startswith("\ufeff")
    assert csv_text(["hole"], [["BH"]]).startswith("hole")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-A1", "@SUM(A1)", "  =1", " -1", "\tx", "\r=1"])
def test_text_never_starts_a_formula(name):
    (row,) = read(csv_text(["hole"], [[name]]))
    assert row["hole"].startswith("'")


def test_nor_does_it_where_excel_splits_at_semicolons():
    assert ";=" not in csv_text(["hole"], [["BH;=1+1"]])


def test_numbers_stay_numbers_and_nothing_is_not_zero():
    values = [-1.5, 0.1 + 0.2, -0.0, np.float64(2), None, float("nan")]
    assert list(read(csv_text("abcdef", [values]))[0].values()) == ["-1.5", "0.3", "0", "2", "", ""]
