// What lies at a spot `{row, at, reach, chip, stretch}`. `reach` is how near counts as on a thing, `chip` is the
// kind of label that the pointer is on, and `stretch` is a dragged `[start, end]`.

import { edgesOf } from "./geometry.js";

const HAIR = 1e-6;

/** The index of the nearest of `things` within reach, or null. A thing with no `row` is on the spot's. */
function nearest(things, { row, at, reach }) {
  const gaps = things.map((thing) => ((thing.row ?? row) === row ? Math.abs(thing.at - at) : Infinity));
  const least = Math.min(...gaps);
  return least <= reach ? gaps.indexOf(least) : null;
}

/** The row, contact and marker at a spot, and the indices of the rest; null for each thing that is not there. */
export function thingsAt(view, spot) {
  const row = view.tray.rows[spot.row];
  const span = row.spans.findIndex(({ start, end }) => start <= spot.at && spot.at <= end);
  const find = (kind, things) => (spot.chip && spot.chip !== kind ? null : nearest(things, spot));
  const contact = view.contacts[find("contact", view.contacts)] ?? null;
  return {
    row,
    contact,
    marker: view.markers[find("marker", view.markers)] ?? null,
    span: span < 0 ? null : span,
    joint: contact?.kind === "break" ? nearest(row.breaks, { ...spot, at: contact.at }) : null,
    possible: find("possible", row.doubts),
    loss: find("loss", view.losses),
    edge: nearest(edgesOf(row).map((at) => ({ at })), spot),
  };
}

/** The dragged stretch, else the span at the spot, else the bare gap there. */
export function stretchAt(view, spot) {
  const { row, span } = thingsAt(view, spot);
  if (spot.stretch) return spot.stretch;
  if (span !== null) return [row.spans[span].start, row.spans[span].end];
  return [row.spans.findLast(({ end }) => end < spot.at)?.end ?? 0, row.spans.find(({ start }) => start > spot.at)?.start ?? 1];
}

export const contactsIn = (view, { row, stretch: [start, end], reach }) =>
  view.contacts.filter((contact) => contact.row === row && start - reach <= contact.at && contact.at <= end + reach);

/** How an action names contacts: each once, though both of its sides may be among them. */
export const topsOf = (contacts) => [...new Map(contacts.map(({ top }) => [`${top}`, top])).values()];

/** The depth that the log gives the core at a spot, or the nearest core in its row. */
export function depthAt(view, { row, at }) {
  const pieces = view.pieces.filter((piece) => piece.row === row && piece.from_m !== null);
  const piece = pieces.find(({ end }) => at <= end + HAIR) ?? pieces.at(-1);
  if (!piece) return null;
  const share = Math.min(1, Math.max(0, (at - piece.start) / (piece.end - piece.start)));
  return piece.from_m + share * (piece.to_m - piece.from_m);
}
