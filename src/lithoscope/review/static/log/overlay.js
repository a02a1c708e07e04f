// What is drawn on a straightened row: a depth scale above, joints on the core, and pieces in a band below.

import { svg } from "../dom.js";
import { number } from "../words.js";
import { inUnit, length } from "./depths.js";
import { placeOf, traceOf } from "./geometry.js";
import { askLossLength } from "./tools.js";
import { multiples, roundStep } from "./tracks.js";

export const SCALE_PX = 19;
export const BAND_PX = 18;
const LETTER_PX = 7.4;

/** How a span is coloured; `piece` is what the log made of it. */
export function lookOf(span, piece) {
  if (span.kind !== "solid") return span.kind;
  return !span.sound ? "unsound" : piece?.in_rqd ? "sound" : "short";
}

export function pieceOf(view, index, span) {
  const middle = (span.start + span.end) / 2;
  return view.pieces.find((piece) => piece.row === index && piece.start <= middle && middle <= piece.end);
}

function labelsOf(span, piece) {
  // Rounded down, so that a piece just short of 100 mm never reads as 100.
  const mm = piece ? `${piece.joined ? "+" : ""}${Math.floor(piece.length_mm + 1e-6)}` : "";
  if (span.kind === "block") return span.depth_m == null ? ["block", "B"] : [length(span.depth_m), `${+inUnit(span.depth_m).toFixed(2)}`, "✓"];
  if (span.kind !== "solid") return [span.kind];
  return span.sound ? [`${mm} mm`, mm] : [`${mm} mm, unsound`, mm];
}

function band(view, index, { x, bottom }) {
  return view.tray.rows[index].spans.map((span) => {
    const piece = pieceOf(view, index, span);
    const width = x(span.end) - x(span.start);
    const labels = labelsOf(span, piece);
    return svg("g", { class: `piece ${lookOf(span, piece)}` },
      svg("title", null, labels[0], piece?.joined && ", one piece with the core above it"),
      svg("rect", { x: x(span.start) + 0.5, y: bottom + 1, width: Math.max(1, width - 1), height: BAND_PX - 1 }),
      svg("text", { x: x(span.start) + width / 2, y: bottom + 13.5 }, labels.find((label) => label.length * LETTER_PX < width)));
  });
}

/** Outlines only, so that the rock keeps its colour. */
function zones(row, { x, top, bottom }) {
  return row.spans.filter((span) => span.kind !== "solid" || !span.sound).map((span) =>
    svg("rect", { class: `zone ${lookOf(span)}`, x: x(span.start), y: top + 1, width: x(span.end) - x(span.start), height: bottom - top - 1 }));
}

function depthScale(view, index, { x, top }) {
  const rock = view.pieces.filter((piece) => piece.row === index && piece.to_m > piece.from_m);
  if (!rock.length) return [];
  const total = (measure) => rock.reduce((sum, piece) => sum + measure(piece), 0);
  const step = roundStep(total((p) => inUnit(p.to_m - p.from_m)), total((p) => x(p.end) - x(p.start)) / 70);
  let last = -Infinity;
  return rock.flatMap((piece) => multiples(step, inUnit(piece.from_m), inUnit(piece.to_m)).map((depth) => {
    const at = x(piece.start + ((depth - inUnit(piece.from_m)) / inUnit(piece.to_m - piece.from_m)) * (piece.end - piece.start));
    if (at - last < 44) return null;
    last = at;
    return [svg("path", { class: "tick", d: `M${at} ${top}v-11` }), svg("text", { class: "depth", x: at + 3, y: top - 4 }, number(depth, 2))];
  }));
}

function joint(row, found, look, { x, y }) {
  const points = traceOf(row, found).map((point) => placeOf(row, point)).map(([at, across]) => `${x(at)},${y(across)}`).join(" ");
  const alpha = found.shape.alpha_deg == null ? "" : `, alpha ${number(found.shape.alpha_deg)}°`;
  return svg("g", { class: `joint ${look}`, "data-at": found.at },
    svg("title", null, look === "doubt" ? "A possible break, not counted" : `A ${look} break${alpha}`),
    svg("polyline", { class: "reach", points }),
    svg("polyline", { class: "halo", points }),
    svg("polyline", { points }),
    svg("circle", { cx: x(found.at), cy: y(0), r: 3.5 }));
}

/** A label on the core that is one click to act on. */
function chip(look, text, title, { at, x, y }, onclick) {
  const width = text.length * LETTER_PX + 12;
  return svg("g", { class: `chip ${look}`, "data-at": at, role: "button", "aria-label": title, onclick },
    svg("title", null, title),
    svg("rect", { x: x - width / 2, y, width, height: 17, rx: 8.5 }),
    svg("text", { x, y: y + 12.5 }, text));
}

function chips(editor, index, { x, top, bottom }) {
  const { tray, losses } = editor.view;
  const row = tray.rows[index];
  const place = (at, y) => ({ at, x: x(at), y });
  // A double click must not act on whatever takes this chip's place in the list.
  const once = (action) => {
    const { stamp } = editor.view;
    return () => editor.edit((view) => view.stamp === stamp && { row: index, ...action });
  };
  return [
    row.doubts.map(({ at }) =>
      chip("doubt", "?", "Count this possible break", place(at, top + 2), once({ type: "AddBreak", at, origin: "natural" }))),
    row.breaks.map((found, i) => found.marked && found.origin === "natural" &&
      chip("mechanical", "X?", "Marked with an X: confirm as mechanical", place(found.at, top + 2), once({ type: "SetOrigin", index: i, origin: "mechanical" }))),
    losses.map((loss, i) => loss.row === index && [
      svg("path", { class: "loss-line", d: `M${x(loss.at)} ${top}V${bottom + BAND_PX}` }),
      chip("loss", loss.length_m == null ? "loss" : `loss ${length(loss.length_m)}`, "Give this core loss a length", place(loss.at, bottom - 19), () => askLossLength(editor, i)),
    ]),
  ];
}

/** `frame` gives `x(position)`, `y(diameters from the axis)`, and the picture's `top` and `bottom`. */
export function overlay(editor, index, frame) {
  const row = editor.view.tray.rows[index];
  return [
    depthScale(editor.view, index, frame),
    band(editor.view, index, frame),
    svg("g", { class: "overlay" },
      zones(row, frame),
      row.doubts.map((doubt) => joint(row, doubt, "doubt", frame)),
      row.breaks.map((found) => joint(row, found, found.origin, frame)),
      chips(editor, index, frame)),
  ];
}
