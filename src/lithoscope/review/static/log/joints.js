// Contacts and possible breaks, as drawn on a straightened row.

import { svg } from "../dom.js";
import { number } from "../words.js";
import { crossing, placeOf, traceOf } from "./geometry.js";

/** Where a trace's three points lie, in diameters from the axis. The server has the same. */
export const THROUGH = [-0.4, 0, 0.4];
const FOOT_PX = 7;
const BECAUSE = {
  box: ", as the core was cut to fit the box",
  "x mark": ", by the logger's Xs",
  calibration: ", by the calibration",
  review: ", by review",
};

export const originLook = ({ origin }) => origin ?? "unseen";

export const throughOf = (row, joint) => THROUGH.map((across) => (across ? crossing(row, joint, across) : joint.at));

function titleOf(contact) {
  const { kind, origin, origin_from, chance, alpha_deg, type, roughness, infill, remark } = contact;
  return [
    origin ? `A ${origin} ${kind}${BECAUSE[origin_from] ?? ""}` : `A ${kind} that the photo's edge hides`,
    alpha_deg != null && `Alpha ${number(alpha_deg)}°`,
    chance != null && `Chance that it is mechanical: ${number(100 * chance)} %`,
    [type, roughness, infill, remark].filter(Boolean).join(", "),
  ].filter(Boolean).join("\n");
}

const traced = (row, joint, { x, y }) =>
  traceOf(row, joint).map((point) => placeOf(row, point)).map(([at, across]) => `${x(at)},${y(across)}`);

/** A piece's end that meets the next across a gap, a block or a row's end. Its feet stand on the piece. */
function bracket({ at, is_upper }, { x, y }) {
  const foot = x(at) + (is_upper ? -FOOT_PX : FOOT_PX);
  return [`${foot},${y(-0.5)}`, `${x(at)},${y(-0.5)}`, `${x(at)},${y(0.5)}`, `${foot},${y(0.5)}`];
}

const line = (look, at, title, points) =>
  svg("g", { class: `joint ${look}`, "data-at": at },
    svg("title", null, title),
    ["reach", "halo", null].map((layer) => svg("polyline", { class: layer, points: points.join(" ") })));

export function joints(view, index, frame) {
  const row = view.tray.rows[index];
  const contacts = view.contacts.filter((contact) => contact.row === index);
  const pointsOf = (contact) => (contact.kind === "break" ? traced(row, contact, frame) : bracket(contact, frame));
  const isDescribed = ({ type, roughness, infill, remark }) => type || roughness || infill || remark;
  return [
    row.doubts.map((possible) => line("doubt", possible.at, "A possible break, not counted. Click to count it.", traced(row, possible, frame))),
    contacts.map((contact) => line(originLook(contact), contact.at, titleOf(contact), pointsOf(contact))),
    // Above all lines, so that no neighbour's trace covers a contact's own point.
    contacts.map((contact) =>
      svg("circle", {
        class: `contact ${originLook(contact)} ${isDescribed(contact) ? "described" : ""}`,
        "data-at": contact.at, cx: frame.x(contact.at), cy: frame.y(0), r: isDescribed(contact) ? 5.5 : 4,
      }, svg("title", null, titleOf(contact)))),
  ];
}

/** For the Trace tool: each break's three points, and its alpha. */
export function tracePoints(row, { x, y, top }) {
  return row.breaks.map((joint, index) => [
    svg("text", { class: "alpha", x: x(joint.at), y: top - 5 }, joint.shape.alpha_deg == null ? "–" : `${number(joint.shape.alpha_deg)}°`),
    throughOf(row, joint).map((at, point) =>
      svg("circle", { class: "trace-point", "data-joint": index, "data-point": point, cx: x(at), cy: y(THROUGH[point]), r: 5 })),
  ]);
}
