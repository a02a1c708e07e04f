// What a drag on a straightened row does, by where it starts. Each gives `move(shift)` and perhaps `end(shift)`,
// where `shift` is how far the pointer has gone along the row.

import { edgesOf, onRow } from "./geometry.js";
import { throughOf } from "./joints.js";
import { thingsAt } from "./spots.js";

/** On the core: choose a stretch, whose ends snap to those of pieces. */
function stretch(strips, from) {
  const { view } = strips.editor;
  const snapped = (at) => edgesOf(view.tray.rows[from.row])[thingsAt(view, { ...from, at }).edge] ?? at;
  const move = (shift) =>
    strips.select({ ...from, chip: null, stretch: [from.at, onRow(from.pressed + shift)].map(snapped).sort((a, b) => a - b) });
  return { move, end: () => strips.tool.paints && strips.use(strips.tool) };
}

/** On a grip: move the end of a piece. A line shows where it will go. */
function edge(strips, from) {
  const move = (shift) => strips.showEdge(from.row, onRow(from.at + shift));
  const end = (shift) => strips.editor.edit((view) => {
    const index = thingsAt(view, from).edge;
    return index !== null && { type: "MoveEdge", row: from.row, index, to: onRow(from.at + shift) };
  });
  return { move, end };
}

/** On one of a trace's points: reshape the trace. */
function trace({ editor }, from, { joint, point }) {
  const [send, row] = [editor.gesture(), editor.view.tray.rows[from.row]];
  const before = throughOf(row, row.breaks[joint]);
  const through = (shift) => before.map((at, index) => onRow(index === +point ? at + shift : at));
  return { move: (shift) => send({ type: "SetTrace", row: from.row, index: +joint, through: through(shift) }) };
}

export function dragFrom(target, strips, from) {
  if (target.matches(".trace-point")) return trace(strips, from, target.dataset);
  return (target.matches(".grip") ? edge : stretch)(strips, from);
}
