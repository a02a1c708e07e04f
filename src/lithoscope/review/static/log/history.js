// Who changed what, and when.

import { html } from "../dom.js";
import { time } from "../words.js";

export function history(changes) {
  const line = ({ who, when, what }) => html("li", null, what, html("small", null, `${who} · ${time(when)}`));
  return changes.length > 0 && [html("h4", null, "Record"), html("ul", { class: "history" }, changes.map(line).reverse())];
}
