"""The words that say what a number on a board is.

The text reader has no Cyrillic: it gives the Latin letters that look most like it, such as OT for "от".
"""

import re

from lithoscope.drillcore.records.holes import LETTER


def _before_number(words: str) -> re.Pattern[str]:
    """The words, at the end of the text that comes before a number."""
    unit = r"(?:[(\[]?(?:m|ft)[)\]]?)?"
    return re.compile(rf"(?:{words})[\W_]*(?:depth|no|nr|n[º°o]|number)?[\W_]*{unit}[\W_]*$", re.I)


START = rf"(?<!{LETTER})"
BOX = _before_number(rf"{START}(?:core ?)?(?:box(?:es)?|bx|trays?|caja|caixa|caisse|cassa|kiste)|箱号?")
TOP = _before_number(rf"{START}(?:from|top|start|desde|von|de|[o0d]t)|起")
BASE = _before_number(rf"{START}(?:to|base|bottom|end|hasta|bis|at[eé]|[aàд]o?|do)|至|止")
# Lengths, counts and other numbers that stand beside depths.
OTHER = _before_number(rf"{START}(?:runs?|cut|dr[il]*e?d?|rec\w*|los[st]|gain|rqd|of|no)|#")
STATE = re.compile(rf"{START}(?:wet|dry)(?!{LETTER})", re.I)
JOB = re.compile(r"project|proyecto|job|contract|client|date|rig|sample|size|ref|工程|项目", re.I)
HOLE = re.compile(
    rf"(?:{START}(?:(?:bore|drill) ?hole|hole|boring|well|sondaje|sondeo|pozo|furo|bohrung|forage|sondage"
    rf"|c[kк]b)(?:[ _]?(?:id|no|nr|number|name|ref))?(?!{LETTER})|钻孔编号|孔号|钻孔)[\s.:#№=-]*",
    re.I,
)
# A number that follows these is most likely part of a hole's name.
HOLE_LETTERS = re.compile(r"(?:[A-Z]{3}|[BD]H)-? ?$")
