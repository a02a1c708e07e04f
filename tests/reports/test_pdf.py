from dataclasses import replace

import pypdfium2
import pytest
from reports.sample_logs import preview_in, sample_log, with_first, with_site

from lithoscope.drillcore.records.log import Interval, Zone
from lithoscope.drillcore.records.site import Leg, Stratum
from lithoscope.errors import Problem
from lithoscope.reports.core.holes import holes_of
from lithoscope.reports.exports.pdf.document import pdf_bytes


def pages_of(log):
    return list(pypdfium2.PdfDocument(pdf_bytes(log, holes_of(log))))


def texts_of(log, heading=""):
    texts = (" ".join(page.get_textpage().get_text_range().split()) for page in pages_of(log))
    return [text for text in texts if heading in text]


def test_every_page_of_a_hole_has_the_title_block(tmp_path):
    log = sample_log(tmp_path, [("BH-1", 9.0), ("BH-1", 10.0)], reviewed=(0, 1))
    stratum = Stratum(0, 11, "Weak grey MUDSTONE")
    log = with_site(log, stratum, easting_m=523145.2, level_m=50, final_depth_m=11, course=(Leg(0, 30, 90),))
    _, _, first, second, schedule, plates = texts_of(log)
    for page in (first, second, schedule, plates):
        for words in ("BH-1", "Kettle Ridge", "Northern Water", "523145.20 m", "30° down", "M. Lindqvist"):
            assert words in page
    assert "Sheet 1 of 2" in first and "9.00–10.00" in first and "0.00–9.00 m: not logged" in first
    assert "MUDSTONE (continued)" in second and "End of hole at 11.00 m" in second and "(44.50)" in second
    assert "Plate 2: 10.00–11.00 m" in plates


@pytest.mark.parametrize("scale", [25, 50, 200])
def test_the_scale_is_true_on_paper(tmp_path, scale):
    log = sample_log(tmp_path, [("BH-1", 0.0), ("BH-1", 1.0), ("BH-1", 2.0)])
    text = pages_of(replace(log, project=replace(log.project, pdf_scale=scale)))[2].get_textpage()
    upper, lower = (text.get_charbox(text.search(words).get_next()[0])[1] for words in ("0.00–1", "2.00–3"))
    assert (upper - lower) * 25.4 / 72 == pytest.approx(2000 / scale, abs=0.1)


def test_a_long_loss_is_drawn_on_every_sheet_that_it_crosses(tmp_path):
    log = sample_log(tmp_path, [("BH-1", 0.0)], reviewed=[0])
    lost = Interval("BH-1", 1, 35, (), 0, 0, 0, fracture_code="NR", basis="run")
    log = replace(log, intervals=(*log.intervals, lost), zones=(Zone("BH-1", 1, 35, "NR"),))
    sheets = texts_of(log, "BOREHOLE LOG")
    assert len(sheets) == 4 and all("1.00–35.00" in sheet and "No recovery." in sheet for sheet in sheets)
    assert "DRAFT" not in sheets[0]  # it has no photo to accept


def test_it_is_a_draft_until_every_interval_is_reviewed(tmp_path):
    assert all(
        "DRAFT" in page and "FINAL" not in page
        for page in texts_of(with_site(sample_log(tmp_path, reviewed=[0])))
    )
    issued = texts_of(with_site(sample_log(tmp_path, reviewed=[0, 1])))
    assert not any("draft" in page.lower() for page in issued) and "FINAL" in issued[2]


def test_the_client_gets_limits_and_not_the_operator_s_problems(tmp_path):
    log = with_first(sample_log(tmp_path), "intervals", tcr_low=60, tcr_high=100)
    pages = texts_of(
        replace(log, calibration="Fitted to hand.csv.", problems=(Problem("a.jpg", "Try --hole."),))
    )
    assert "Fitted to hand.csv." in pages[0] and "In 1 of 2 intervals TCR is an estimate" in pages[0]
    assert "(90)" in pages[2] and "60–100" in pages[2]
    assert "--hole" not in "".join(pages)


def test_the_schedule_has_the_natural_fractures_as_described(tmp_path):
    words = {"type": "fault", "roughness": "smooth", "infill": "clay", "remark": "Глина"}
    log = with_first(
        sample_log(tmp_path), "fractures", alpha_sd_deg=4.2, dip_deg=7, dip_direction_deg=359.7, **words
    )
    (schedule,) = texts_of(log, "SCHEDULE OF DISCONTINUITIES")
    for expected in ("0.50", "1.50", "61 ± 4", "07 / 000", "Fault, smooth. Infill: clay. Глина."):
        assert expected in schedule
    assert "0.55" not in schedule


def test_what_has_no_room_on_the_sheets_is_given_after_them(tmp_path):
    strata = [
        Stratum(n / 50, (n + 1) / 50, f"Bed{n}. " + "Weak grey rock. " * 20 + f"End{n}.") for n in range(60)
    ]
    log = with_first(with_site(sample_log(tmp_path), *strata), "intervals", from_m=0.95)
    assert all(f"End{n}." in "".join(texts_of(log, "STRATA IN FULL")) for n in (0, 30, 59))
    assert "0.95–1.00" in texts_of(log, "THIN INTERVALS")[0]


def test_plates_keep_their_shape(tmp_path):
    plates = pages_of(sample_log(tmp_path))[-1].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert [matrix.a / matrix.d for matrix in (plate.get_matrix() for plate in plates)] == pytest.approx(
        [5, 5]
    )


def test_a_job_in_feet_has_no_metres(tmp_path):
    log = replace(
        with_site(sample_log(tmp_path, [("BH-1", 36.576)]), level_m=30.48), unit="ft", conventions=()
    )
    text = " ".join(texts_of(log))
    assert "120.00–123.28" in text and "100.00 ft" in text and "per ft" in text
    assert not {"m", "mm"} & set(text.split())


def test_names_are_spelled_rightly(tmp_path):
    text = " ".join(
        texts_of(
            sample_log(tmp_path, [(hole, 0.0) for hole in ("Скв-1 <b>", "钻孔 2", "한" * 400)]), "BOREHOLE"
        )
    )
    assert "Скв-1 <b>" in text and "钻孔" in text and "Han" in text


def with_project(log, **given):
    return replace(log, project=replace(log.project, **given))


@pytest.mark.parametrize("holes", [1, 5, 9])
def test_a_long_name_crowds_out_neither_the_project_s_number_nor_the_signatures(tmp_path, holes):
    name = "Kettle Ridge pumped storage scheme, upper reservoir and headrace tunnel. " * 3
    log = with_site(sample_log(tmp_path, [(f"BH-{n}", 0.0) for n in range(holes)]))
    logo = preview_in(tmp_path).read_bytes()
    log = with_project(log, name=name, id="J2417-GI-003/B", location=name[:60], engineer="Abbot", logo=logo)
    cover = texts_of(log)[0]
    assert name in cover and "Signature" in cover and "Approved by" in cover
    assert all("Project no." in page and "J2417-GI-003/B" in page for page in texts_of(log, "Sheet 1"))


def test_limits_that_run_off_the_cover_are_not_left_alone_on_a_page(tmp_path):
    log = sample_log(tmp_path, [(f"BH-{n}", 0.0) for n in range(22)])
    cover, second, *_ = texts_of(log)
    assert "Signature" in cover and "RQD may be too low" in second and "How it was measured" in second


def test_signers_are_named_in_full_on_the_cover_and_keep_their_notes_on_a_sheet(tmp_path, monkeypatch):
    many = ", ".join(f"Logger Number{n}" for n in range(20))
    signed = {
        "Logged by": f"{many} (2027-01-05)",
        "Checked by": "Ana Quiroga, Li Wei (2027-01-06)",
        "Approved by": "Ben Okoro (to check)",
    }
    for module in ("document", "paper"):
        monkeypatch.setattr(f"lithoscope.reports.exports.pdf.{module}.signatures", lambda log: signed)
    cover, _, sheet, *_ = texts_of(sample_log(tmp_path))
    assert all(names in cover for names in signed.values())
    assert signed["Checked by"] in sheet and signed["Approved by"] in sheet
    assert "Logger Number0," in sheet and "… (2027-01-05)" in sheet


def test_strata_far_from_the_core_are_listed_and_not_drawn(tmp_path):
    strata = [Stratum(top, top + 23, f"Bed{top}.") for top in range(0, 230, 23)]
    log = with_site(sample_log(tmp_path, [("BH-1", 99.0)]), *strata, final_depth_m=230, level_m=300)
    (sheet,) = texts_of(log, "BOREHOLE LOG")
    for words in ("100.00–230.00 m: not logged", "Strata to 230.00 m are listed", "End of hole at 230.00 m"):
        assert words in sheet
    (listed,) = texts_of(log, "STRATA IN FULL")
    for each in strata:
        assert f"{each.from_m:.2f}–{each.to_m:.2f}" in listed and each.description in listed
    assert "70.00" in listed  # the level of the last base
