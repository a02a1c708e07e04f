// Giving all of a tray's breaks an origin at once: one and the same, or by their chance of being mechanical.

import { button, fill, html } from "../dom.js";
import { topsOf } from "./spots.js";
import { setOrigin } from "./tools.js";

/** The contact under the tray's last piece belongs to the next tray. */
const own = (view) => view.contacts.filter((contact) => contact.top);

export const setAll = (editor, origin) => editor.edit((view) => setOrigin(own(view), origin));

/** Gives `element` and `draw()`. The element lasts, so that its slider can be dragged while the tray is redrawn. */
export function origins(editor) {
  let send = null;
  const oninput = () => (send ??= editor.gesture())({ type: "JoinByChance", least: +slider.value ? 1 - slider.value / 100 : null });
  const onchange = () => (send = null);
  const onpointerup = () => slider.blur();
  const slider = html("input", { type: "range", max: 100, "aria-label": "Mechanical by chance", oninput, onchange, onpointerup });
  const [tally, note] = [html("p", { class: "tally" }), html("p", { class: "note" })];
  const all = (origin) =>
    button(`All ${origin}`, ({ target }) => (target.blur(), setAll(editor, origin)), { title: `Shift+${origin[0].toUpperCase()}` });

  function draw() {
    const least = editor.view.mechanical_from;
    const count = (origin) => topsOf(own(editor.view).filter((contact) => contact.origin === origin)).length;
    if (!send) slider.value = least === null ? 0 : Math.round(100 * (1 - least));
    fill(tally, `${count("natural")} natural, ${count("mechanical")} mechanical`);
    fill(note, least === null
      ? "Slide to make breaks mechanical, the likeliest first."
      : `Mechanical from a chance of ${Math.round(100 * least)} %, apart from those you set.`);
  }

  const element = html("section", { class: "origins" },
    html("h4", null, "Breaks"), tally, html("div", { class: "choices" }, all("mechanical"), all("natural")), slider, note);
  return { element, draw };
}
