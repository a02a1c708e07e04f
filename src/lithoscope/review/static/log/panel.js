// Beside a tray: the indices of its intervals, what needs a look, and its record.

import { button, html } from "../dom.js";
import { history } from "./history.js";
import { counted, number } from "../words.js";
import { depths } from "./depths.js";
import { classLook } from "./tracks.js";

const LEGEND = [
  ["sound", "Counted in RQD"], ["natural", "Natural break"], ["short", "Not counted"], ["mechanical", "Mechanical"],
  ["unsound", "Unsound"], ["doubt", "Possible break"], ["rubble", "Rubble"], ["block", "Block"],
];

function figure(label, value) {
  return html("div", null, html("dt", null, label), html("dd", null, value));
}

/** `before` is the same interval when the tray was opened. */
function interval(run, before) {
  const [name, field] = run.rqd == null ? ["Sound share", "sound_share"] : ["RQD", "rqd"];
  const change = run[field] - (before?.[field] ?? run[field]);
  return html("section", { class: "interval" },
    html("h4", null, run.from_m === null ? "This photo" : depths(run), run.reviewed && html("span", { class: "tag good" }, "reviewed")),
    html("p", null,
      html("span", { class: "muted" }, name), html("b", { "data-index": field }, number(run[field], 1)), "%",
      Math.abs(change) >= 0.05 && html("span", { class: "change", title: "Since you opened this tray" }, `${change > 0 ? "+" : "−"}${number(Math.abs(change), 1)}`),
      html("span", { class: "class" }, run.rqd_class)),
    html("span", { class: "bar" }, html("span", { class: classLook(run), style: { width: `${run[field] ?? 0}%` } })),
    run.rqd != null && html("dl", null,
      figure("TCR", number(run.tcr)),
      figure("SCR", number(run.scr)),
      figure("RQD range", `${number(run.rqd_low)}–${number(run.rqd_high)}`),
      figure("Fract./m", run.fracture_code ?? number(run.fractures_per_m, 1))));
}

function toCheck(editor) {
  const { tray, doubts } = editor.view;
  const unsure = tray.rows.flatMap((row) => row.doubts).length;
  const marked = tray.rows.flatMap((row) => row.breaks).filter((found) => found.marked && found.origin === "natural").length;
  const notes = [...doubts, unsure > 0 && "Click a ? to count a possible break, or right-click to dismiss it."].filter(Boolean);
  return notes.length + marked > 0 && [
    html("h4", null, "To check"),
    notes.map((note) => html("p", { class: "note" }, note)),
    marked > 0 && button(`Make ${counted(marked, "marked break")} mechanical`, () => editor.edit({ type: "ConfirmMarks" })),
  ];
}

export function panel(editor, opened) {
  const { view } = editor;
  const before = (run) => opened.intervals.find((old) => old.from_m === run.from_m && old.to_m === run.to_m);
  return [
    view.problems.map((problem) => html("p", { class: "notice" }, problem)),
    view.intervals.map((run) => interval(run, before(run))),
    toCheck(editor),
    html("div", { class: "legend" }, LEGEND.map(([look, label]) => html("span", null, html("i", { class: look }), label))),
    history(view.changes),
  ];
}
