// A small form over the page.

import { button, html } from "./dom.js";

export function show(...content) {
  const dialog = html("dialog", { onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Ask for `fields`, each `{label, value}`. `submit` takes their texts; if it throws, the form stays and says why. */
export function ask({ title, note, fields, submit }) {
  const inputs = fields.map(({ value }) => html("input", { value, autocomplete: "off" }));
  const fault = html("p", { class: "bad" });
  const onsubmit = (event) => {
    event.preventDefault();
    try {
      submit(...inputs.map((input) => input.value));
      dialog.close();
    } catch (error) {
      fault.textContent = error.message;
    }
  };
  const dialog = show(
    html("form", { onsubmit },
      html("h3", null, title),
      html("p", { class: "note" }, note),
      fields.map(({ label }, index) => html("label", null, label, inputs[index])),
      fault,
      html("div", { class: "choices" },
        button("Cancel", () => dialog.close()),
        html("button", { class: "primary" }, "Save"))),
  );
  inputs[0].select();
}
