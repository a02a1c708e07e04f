// The box in which a label is typed. It outlasts redrawing, and is emptied only when a label is saved.

import { fill, html } from "../dom.js";

/** `send(label)` resolves to true once the label is saved. */
export function labelField(send) {
  const input = html("input", { list: "labels", placeholder: "Any rock name", "aria-label": "Label", maxlength: 200, autocomplete: "off" });
  const offers = html("datalist", { id: "labels" });
  const typed = () => input.value.trim();

  async function save(label) {
    const before = input.value;
    const saved = await send(label);
    if (saved && input.value === before) input.value = "";
    return saved;
  }

  const onsubmit = (event) => (event.preventDefault(), typed() && save(typed()));
  const form = html("form", { class: "choices", onsubmit }, input, html("button", null, "Save"), offers);
  return {
    typed,
    save,
    focus: () => input.focus(),
    offering: (labels) => (fill(offers, labels.map((value) => html("option", { value }))), form),
  };
}
