"""Time `log` beside SAM 2.1 small prompted once for each row, as recent papers measure RQD.

It needs `transformers`. SAM is given its rows for nothing, and its time includes no report.

python benchmarks/sam_peer.py
"""

from functools import partial

import torch
from log import GRADES, HOLE, decoding_s, seconds
from transformers import Sam2Model, Sam2Processor

from lithoscope import log_core
from lithoscope.drillcore.reading.strips import StripFrame
from lithoscope.images import read_image

SAM = "facebook/sam2.1-hiera-small"


def main() -> None:
    trays, times_s = sorted(HOLE.iterdir())[:12], {}
    for grade in GRADES:
        log = partial(log_core, row_length="1m", model=grade)
        photos = log(trays[:2]).photos
        times_s[f"`log`, `{grade}`"] = seconds(partial(log, trays)) / len(trays)
    sam, processor = Sam2Model.from_pretrained(SAM).eval(), Sam2Processor.from_pretrained(SAM)

    @torch.no_grad()
    def outline_rows() -> None:
        pixels = read_image(photos[0].path)
        for row in photos[0].tray.rows:
            strip = StripFrame.around(row, 80, 96).cut(pixels)
            sam(**processor(strip, input_boxes=[[[0, 0, strip.shape[1], 96]]], return_tensors="pt"))

    times_s["SAM 2.1 small"] = seconds(outline_rows, 2)
    print("| A three-row tray | Seconds | Times Pillow's decoding |\n|---|---|---|")
    for title, time_s in times_s.items():
        print(f"| {title} | {time_s:.2f} | {time_s / decoding_s(trays):.1f} |")


if __name__ == "__main__":
    main()
