from lithoscope import classify_sections
from lithoscope.inference.model import open_model
from lithoscope.thinsection.head import load_head


def test_the_card_says_what_the_model_does_not_know():
    model = open_model("sections")
    assert len(load_head(model).classes) == 15 and "no sandstone" in model.card.about
    assert set(model.card.files) == {"head.safetensors"} and len(model.card.sources) == 3


def test_its_own_slides_are_named_and_other_photos_are_not(data):
    """Not a score, since it learned these slides: this fails if the views or features change under it."""
    sections = data / "thin-sections"
    views = [sections / f"nanjing/Dolomite/22_1_{view}.jpg" for view in (1, 2, 9)]
    views += sorted(sections.glob("sycamore/MCcSt/sample_14_*_1.jpg"))
    others = [data / "trays/dark/101.jpg", min((data / "cracks/outcrop/test/images").iterdir())]
    result = classify_sections([*views, *others], slides="numbered")
    assert [slide.label for slide in result.slides] == ["Dolomite", "MCcSt", "unknown", "unknown"]
