// A small form over the page.

import { button, html } from "./dom.js";

export function show(...content) {
  const dialog = html("dialog", { onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A labelled input. Each of `offers`, `{value, why}`, is a button that fills it in; `words` complete what is typed. */
function line({ label, offers = [], words }, input, index) {
  if (words) input.setAttribute("list", `words-${index}`);
  const offer = ({ value, why }) => button(`${value} · ${why}`, () => ((input.value = value), input.focus()));
  return [
    html("label", null, label, input),
    words && html("datalist", { id: `words-${index}` }, words.map((value) => html("option", { value }))),
    offers.length > 0 && html("div", { class: "offers" }, offers.map(offer)),
  ];
}

/**
 * Ask for `fields`, each `{label, value}`, with `beside` shown next to them. `submit` takes their texts.
 * If it throws or rejects, the form keeps what was typed and says why.
 */
export function ask({ title, note, fields, beside, submit }) {
  const inputs = fields.map(({ value }) => html("input", { value, autocomplete: "off" }));
  const fault = html("p", { class: "bad" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit(...inputs.map((input) => input.value));
      dialog.close();
    } catch (error) {
      fault.textContent = error.message;
    }
  };
  const dialog = show(
    html("form", { onsubmit },
      html("h3", null, title),
      html("p", { class: "note" }, note),
      fields.map((field, index) => line(field, inputs[index], index)),
      fault,
      html("div", { class: "choices" },
        button("Cancel", () => dialog.close()),
        html("button", { class: "primary" }, "Save"))),
    beside,
  );
  const first = inputs.find((input) => !input.value) ?? inputs[0];
  first.focus();
  first.select();
}
