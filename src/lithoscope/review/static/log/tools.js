// What each tool does at a spot `{row, at, reach, stretch}`: `reach` is how near counts as on a thing,
// and `stretch` is a dragged `[start, end]`. A tool gives the action to send, or nothing.

import { ask } from "../dialog.js";
import { depths, field, toMetres } from "./depths.js";
import { edgesOf } from "./geometry.js";

function nearest(positions, { at, reach }) {
  const gaps = positions.map((position) => Math.abs(position - at));
  const least = Math.min(...gaps);
  return least <= reach ? gaps.indexOf(least) : null;
}

/** The indices of what lies at a spot; null for each thing that is not there. */
export function thingsAt(view, spot) {
  const row = view.tray.rows[spot.row];
  const span = row.spans.findIndex(({ start, end }) => start <= spot.at && spot.at <= end);
  return {
    row,
    span: span < 0 ? null : span,
    joint: nearest(row.breaks.map((joint) => joint.at), spot),
    doubt: nearest(row.doubts.map((doubt) => doubt.at), spot),
    edge: nearest(edgesOf(row), spot),
    loss: nearest(view.losses.map((loss) => (loss.row === spot.row ? loss.at : Infinity)), spot),
  };
}

const breakTool = (origin) => (editor, spot) => {
  const { row, span, joint, doubt } = thingsAt(editor.view, spot);
  if (joint !== null) {
    const other = row.breaks[joint].origin === "natural" ? "mechanical" : "natural";
    return { type: "SetOrigin", row: spot.row, index: joint, origin: other };
  }
  if (row.spans[span]?.kind === "block") return askBlockDepth(editor, spot);
  return { type: "AddBreak", row: spot.row, at: row.doubts[doubt]?.at ?? spot.at, origin };
};

function erase({ view }, spot) {
  const { joint, doubt, loss } = thingsAt(view, spot);
  if (loss !== null) return { type: "DeleteLoss", index: loss };
  if (joint !== null) return { type: "DeleteBreak", row: spot.row, index: joint };
  return doubt !== null && { type: "DismissDoubt", row: spot.row, index: doubt };
}

/** The dragged stretch, else the span at the spot, else the bare gap there. */
function stretchAt(view, spot) {
  const { row, span } = thingsAt(view, spot);
  if (spot.stretch) return spot.stretch;
  if (span !== null) return [row.spans[span].start, row.spans[span].end];
  return [row.spans.findLast(({ end }) => end < spot.at)?.end ?? 0, row.spans.find(({ start }) => start > spot.at)?.start ?? 1];
}

const kindTool = (kind) => ({ view }, spot) => {
  const [start, end] = stretchAt(view, spot);
  return { type: "SetKind", row: spot.row, start, end, kind };
};

function toggleSound({ view }, spot) {
  const [start, end] = stretchAt(view, spot);
  const pieces = view.tray.rows[spot.row].spans.filter((span) => span.kind === "solid" && span.start < end && start < span.end);
  return { type: "SetSound", row: spot.row, start, end, sound: !pieces.some((piece) => piece.sound) };
}

function askBlockDepth(editor, spot) {
  const { row, span } = thingsAt(editor.view, spot);
  if (span === null) return;
  const action = (depth_m) => ({ type: "SetBlockDepth", row: spot.row, index: span, depth_m });
  if (row.spans[span].kind !== "block") return action(null); // the server says why not
  ask({
    title: "The depth on this block",
    note: `The tray holds ${depths(editor.view)}. Leave it empty to take the depth off.`,
    fields: [field("Depth", row.spans[span].depth_m)],
    submit: (text) => editor.edit(action(toMetres(text))),
  });
}

function placeLoss(editor, spot) {
  const { loss } = thingsAt(editor.view, spot);
  return loss === null ? { type: "AddLoss", row: spot.row, at: spot.at } : askLossLength(editor, loss);
}

export function askLossLength(editor, index) {
  ask({
    title: "Core lost here",
    note: "Left empty, it takes whatever its run lacks.",
    fields: [field("Length", editor.view.losses[index].length_m)],
    submit: (text) => editor.edit({ type: "SetLossLength", index, length_m: toMetres(text) }),
  });
}

const tool = (key, name, use, hint, stretches = false) => ({ key, name, use, hint, stretches });
const paints = (what) => `Click a piece or drag along the core to make it ${what}.`;

export const TOOL_GROUPS = [
  [
    tool("b", "Break", breakTool("natural"), "Click core to add a break, and a break to make it mechanical. Drag a break to move it; right-click to delete it."),
    tool("m", "Mechanical", breakTool("mechanical"), "Click a break that drilling or handling made. It no longer ends a piece for RQD."),
    tool("x", "Delete", erase, "Click a break, a possible break or a core loss."),
  ],
  [
    tool("s", "Solid", kindTool("solid"), paints("solid core"), true),
    tool("r", "Rubble", kindTool("rubble"), paints("rubble"), true),
    tool("k", "Block", kindTool("block"), paints("a run block"), true),
    tool("e", "Empty", kindTool("empty"), paints("bare tray"), true),
    tool("u", "Unsound", toggleSound, paints("unsound, or sound again"), true),
  ],
  [
    tool("d", "Depth", askBlockDepth, "Click a block to give it the depth written on it."),
    tool("l", "Loss", placeLoss, "Click between the pieces where core was lost. Click the mark to give it a length."),
  ],
];
export const TOOLS = Object.fromEntries(TOOL_GROUPS.flat().map((tool) => [tool.key, tool]));
