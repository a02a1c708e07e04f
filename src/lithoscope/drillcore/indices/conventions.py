"""How a log was measured, in sentences for its report."""

from lithoscope.drillcore.records.drilling import Drilling
from lithoscope.drillcore.records.options import LogOptions


def conventions_of(options: LogOptions, drilling: Drilling) -> tuple[str, ...]:
    if options.row_length_m:
        scale = f"a channel's inner length of {options.row_length_m:g} m"
        scale += f", checked against a diameter of {options.diameter_mm:g} mm" if options.diameter_mm else ""
    else:
        scale = f"a core diameter of {options.diameter_mm:g} mm{', unwrapped' if options.unwrapped else ''}"
    per = {
        "run": "drill run where runs are known, and otherwise photo" if drilling.runs else "photo",
        "photo": "photo",
        "length": f"{options.every_m:g} m",
        "table": f"line of {drilling.files.get('intervals')}",
    }[options.per]
    snake = ", turning back at the end of each row" if options.snake else ""
    sentences = [
        f"The scale comes from {scale}. Trays are read from the {options.start.replace('-', ' ')}{snake}.",
        f"Indices are given per {per}. Depths that no photo covers are gaps, not lost core.",
        "RQD is the length of sound pieces of 100 mm or more, on the centre line, over drilled length. "
        "TCR is all rock, and SCR all solid core, over the drilled length. The sound share is sound "
        "length over length of rock. Photos cannot show soundness: solid core is sound unless marked.",
        "A break is natural unless marked mechanical in review. Where solid core reaches the end of one row "
        "and the start of the next with no block between, the break is the box's and the pieces are joined.",
        "RQD's low value takes the box's breaks and all possible breaks as natural, and leaves out "
        "doubtful solid core and pieces under 105 mm. The high value joins across doubtful and X-marked "
        "breaks and across row ends, and takes in doubtful rubble and pieces from 95 mm.",
        f"Lost core (NR) lies where the user placed it, or else at the {options.loss_at} of its run or box. "
        "Where rock overfills its depths, rubble (NI) is shrunk first, then solid core by up to 5 %.",
        "Fracture frequency and spacing are along the hole, per length of solid core, since rubble and lost "
        "core have no count. An end of solid core against rubble counts as half a fracture, and a fracture "
        "on a boundary belongs to the interval below. The RMR89 ratings are those for RQD and spacing only.",
        "Alpha is the acute angle between a joint and the core's axis. A gap is a joint's width in the tray, "
        "not its aperture in the ground.",
    ]
    if drilling.betas:
        sentences.append(
            f"Beta runs clockwise, looking down the hole, from a line on the {options.reference_line} of the "
            "core to the down-hole apex. A survey's plunge is positive down; a dip of either sign is down."
        )
    return tuple(sentences)
