// What the pages of one slide and of teaching share: typing a label, renaming a rock, and undo.

import { post } from "../api.js";
import { ask } from "../dialog.js";
import { button, fill, html } from "../dom.js";
import { saving } from "../status.js";

/** A click handler that passes over the second half of a double click, which would fall on the next slide. */
export const once = (action) => (event) => event.detail > 1 || action();

/** The box in which a label is typed. It outlasts redrawing. `send(label)` resolves to true once that is saved. */
export function labelField(send, undo) {
  const input = html("input", { list: "labels", placeholder: "Any rock name", "aria-label": "Label", maxlength: 200, autocomplete: "off" });
  const offers = html("datalist", { id: "labels" });
  const typed = () => input.value.trim();

  async function save(label) {
    const before = input.value;
    const saved = await send(label);
    if (saved && input.value === before) input.value = "";
    return saved;
  }

  input.addEventListener("keydown", (event) => {
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !input.value) event.preventDefault(), undo();
  });
  const onsubmit = (event) => (event.preventDefault(), typed() && save(typed()));
  const form = html("form", { class: "choices", onsubmit }, input, html("button", null, "Save"), offers);
  return {
    typed,
    save,
    clear: () => (input.value = ""),
    focus: () => input.focus(),
    offering: (labels) => (fill(offers, labels.map((value) => html("option", { value }))), form),
  };
}

/** Take back the last edit. Resolves to the id of its slide, or to null if it renamed a rock. */
export const undoLast = async () => (await saving(() => post("undo", {}))).slide;

/** `edit` describes what would be undone, if anything. */
export const undoButton = (edit, undo) => button("Undo", once(undo), { disabled: !edit, title: edit && `${edit} (Ctrl+Z)` });

/** Ask for a rock's new name, save it, and then call `renamed`. */
export function renameRock(rock, rocks, renamed) {
  ask({
    title: "Rename or merge a rock",
    note: "All its slides take the new name. Give the name of another rock to merge the two.",
    fields: [{ label: "Rock", value: rock, words: rocks }, { label: "New name", value: "", words: rocks }],
    async submit(old, name) {
      const who = document.querySelector("#who").value;
      await saving(() => post("rocks", { who, old, name }));
      await renamed();
    },
  });
}
