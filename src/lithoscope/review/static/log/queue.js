// The list of a hole's trays.

import { html } from "../dom.js";
import { addressOf } from "../queue.js";
import { number } from "../words.js";
import { depths } from "./depths.js";

export const stateOf = (tray) =>
  tray.accepted ? "accepted" : tray.problems.length ? "problem" : tray.edited ? "edited" : "open";

export function trayCard(tray, mostDoubt) {
  const reasons = [...(tray.accepted ? [`Accepted by ${tray.accepted_by}.`] : []), ...tray.problems, ...tray.doubts];
  const look = tray.problems.length ? "bad" : tray.accepted ? "good" : "warn";
  return html("a", { class: `card ${stateOf(tray)}`, href: addressOf(tray.id), "data-tray": tray.id },
    html("img", { loading: "lazy", src: `/images/${tray.id}/thumbnail`, alt: "" }),
    html("div", null,
      html("b", null, tray.from_m == null ? tray.name : depths(tray)),
      html("small", null, tray.from_m == null ? depths(tray) : tray.name),
      html("p", { class: look, title: reasons.join(" ") }, reasons.join(" "))),
    html("div", { class: "score" },
      tray.sound_share !== null && html("small", null, `${number(tray.sound_share)} % sound`),
      !tray.accepted && html("small", null, "doubt ", html("span", { class: "bar", title: "Doubt, against the most doubtful tray" },
        html("span", { style: { width: `${(100 * tray.doubt) / (mostDoubt || 1)}%` } })))));
}
