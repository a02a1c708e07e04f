// A row's number, and the menu that opens beside it.

import { button, html } from "../dom.js";

export function rowMenu(editor, row, count) {
  const act = (label, action, disabled) =>
    button(label, ({ target }) => (target.blur(), editor.edit({ row, ...action })), { disabled });
  return html("div", { class: "row-menu" },
    button(`${row + 1}`, () => {}, { "aria-label": `Row ${row + 1} actions` }),
    html("div", null,
      act("Move up", { type: "ReorderRow", to: row - 1 }, row === 0),
      act("Move down", { type: "ReorderRow", to: row + 1 }, row === count - 1),
      act("Reverse", { type: "ReverseRow" }),
      act("Read again", { type: "ReadRow" }),
      act("Delete row", { type: "DeleteRow" })));
}
