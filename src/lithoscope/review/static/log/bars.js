// The heading and the toolbar above a tray.

import { ask, show } from "../dialog.js";
import { button, html, keyCap } from "../dom.js";
import { depths, field, toMetres } from "./depths.js";
import { addressOfHole } from "./hole.js";
import { TOOL_GROUPS } from "./tools.js";

const KEYS = [
  ["B, M, X", "Add a break; make it mechanical or natural; delete it"],
  ["S, R, K, E", "Solid, rubble, block or empty: the piece under the pointer, or a stretch that you dragged out"],
  ["U", "Unsound, or sound again"],
  ["D, L", "A block's depth; core loss"],
  ["A", "Accept, and go to the next tray"],
  ["← →", "Previous and next tray"],
  ["Ctrl+Z, Ctrl+Y", "Undo and redo"],
  ["H", "Hide the overlays"],
  ["P", "The photo large, to draw and move rows"],
  ["Z, +, −", "Full resolution and back; zoom (also Ctrl+wheel)"],
  ["Esc", "Drop the stretch, and go back to the Break tool"],
];

export function showKeys() {
  const dialog = show(
    html("h3", null, "Keys"),
    html("p", { class: "note" }, "Over a row, a tool's key acts where the pointer is. Elsewhere it picks the tool for your clicks."),
    html("table", null, KEYS.map(([keys, does]) => html("tr", null, html("td", null, html("kbd", null, keys)), html("td", null, does)))),
    html("div", { class: "choices" }, button("Close", () => dialog.close())),
  );
}

function askDepths(editor) {
  const { hole, from_m, to_m } = editor.view;
  const submit = (hole, ...texts) => {
    const [from_m, to_m] = texts.map(toMetres);
    if (from_m === null && to_m === null) return editor.edit({ type: "SetDepths", depths: null });
    if (from_m === null || !(to_m > from_m)) throw new Error("Give both depths, the smaller first.");
    if (!hole.trim()) throw new Error("Give the hole's name.");
    editor.edit({ type: "SetDepths", depths: { hole: hole.trim(), from_m, to_m } });
  };
  ask({
    title: "This photo's hole and depths",
    note: "Empty both depths to go back to those of the file name or the depths table.",
    fields: [{ label: "Hole", value: hole }, field("From", from_m), field("To", to_m)],
    submit,
  });
}

export function heading(editor, place, accept) {
  const { view } = editor;
  return [
    html("h1", null, html("a", { href: addressOfHole(view.hole), title: "Back to the hole" }, view.hole || "No hole"), ` › ${depths(view)}`),
    button("Fix depths", () => askDepths(editor)),
    html("span", { class: "muted name", title: view.name }, view.name),
    place.stepper(),
    view.accepted_by === null
      ? button(["Accept tray", keyCap("A")], accept, { class: "primary" })
      : button(`✓ Accepted by ${view.accepted_by}`, () => editor.edit({ type: "Accept", accepted: false }), { class: "done", title: "Click to take this back" }),
  ];
}

export function toolbar({ editor, strips, zoom, pick, plain, large, toggleOverlays, togglePhoto }) {
  const group = (...buttons) => html("span", { class: "group" }, buttons);
  const toggle = (name, key, onclick, pressed, title) => button([name, keyCap(key)], onclick, { "aria-pressed": `${pressed}`, title });
  const icon = (sign, name, onclick, disabled) => button(sign, onclick, { "aria-label": name, title: name, disabled });
  return [
    TOOL_GROUPS.map((tools) => group(tools.map((tool) =>
      toggle(tool.name, tool.key.toUpperCase(), () => pick(tool), tool === strips.tool, tool.hint)))),
    group(
      icon("↶", "Undo", () => editor.edit({ type: "Undo" }), !editor.view.can_undo),
      icon("↷", "Redo", () => editor.edit({ type: "Redo" }), !editor.view.can_redo)),
    html("span", { class: "spacer" }),
    group(
      toggle("Hide", "H", toggleOverlays, plain, "Hide the overlays"),
      toggle("Photo", "P", togglePhoto, large, "The photo large, to draw and move rows")),
    group(
      icon("−", "Zoom out", zoom.out, zoom.level === 1),
      button([zoom.level > 1 ? "Fit" : "Full", keyCap("Z")], zoom.toggle, { title: "Between the whole tray and full resolution" }),
      icon("+", "Zoom in", zoom.in)),
    icon("?", "Keys", showKeys),
  ];
}
