// A tray's rows, straightened and at one scale, and the pointer's work on them.

import { button, fill, follow, html, svg } from "../dom.js";
import { edgesOf, lengthOf } from "./geometry.js";
import { BAND_PX, SCALE_PX, overlay } from "./overlay.js";
import { TOOLS, thingsAt } from "./tools.js";

const GUTTER_PX = 34;
const REACH_PX = 7;
const THICKEST_FIT_PX = 100;

export class Strips {
  element = html("div", { class: "strips" });
  tool = TOOLS.b;
  /** The spot that the user dragged out, until a tool is used on it. */
  selected = null;
  #rows = [];
  #pointer = null;

  constructor(editor) {
    this.editor = editor;
    this.element.addEventListener("pointermove", (event) => this.#point(event));
    this.element.addEventListener("pointerleave", () => this.#point(null));
  }

  /** Use a tool on the selected stretch, or at a spot. False if there is neither. */
  use(tool, spot) {
    spot = tool.stretches && this.selected ? this.selected : spot;
    this.select(null);
    if (spot) this.editor.edit((view) => spot.row < view.tray.rows.length && tool.use(this.editor, spot));
    return Boolean(spot);
  }

  select(spot) {
    this.selected = spot;
    this.#rows.forEach(({ selection, frame }, index) => {
      const [start, end] = spot?.row === index ? spot.stretch.map(frame.x) : [0, 0];
      selection.setAttribute("x", start);
      selection.setAttribute("width", end - start);
    });
  }

  /** The spot under the pointer, if it is on a row. */
  get hovered() {
    const under = this.#pointer && document.elementFromPoint(this.#pointer.clientX, this.#pointer.clientY);
    const index = this.#rows.findIndex(({ canvas }) => canvas.contains(under));
    return index < 0 ? null : this.#aim(index, this.#pointer, under);
  }

  /** The zoom at which a photo pixel is a screen pixel. */
  get fullZoom() {
    return Math.max(1, ...this.editor.view.tray.rows.map((row, index) => 1 / this.#fitScales()[index]));
  }

  #fitScales() {
    const { tray, mm_per_px, strip } = this.editor.view;
    const sizes = tray.rows.map((row, index) => mm_per_px[index] ?? 1 / row.diameter_px);
    const most = (measure) => Math.max(...tray.rows.map((row, index) => measure(row) * sizes[index]));
    const widest = most((row) => lengthOf(row) + 2 * strip.margin * row.diameter_px);
    const fit = Math.min((this.element.clientWidth - GUTTER_PX - 12) / widest, THICKEST_FIT_PX / most((row) => row.diameter_px));
    return sizes.map((size) => size * fit);
  }

  draw(zoom) {
    const { tray } = this.editor.view;
    // Rows keep their elements, so that their pictures do not blink at each edit.
    if (this.#rows.length !== tray.rows.length) {
      this.#rows = tray.rows.map((_, index) => this.#newRow(index, tray.rows.length));
      fill(this.element, this.#rows.map(({ element }) => element));
    }
    this.#fitScales().forEach((scale, index) => this.#drawRow(index, scale * zoom));
    this.select(this.selected);
  }

  #newRow(index, count) {
    const picture = html("img", { alt: `Row ${index + 1}` });
    const [drawn, selection, cursor] = [svg("g"), svg("rect", { class: "selection", y: SCALE_PX, height: "100%" }), svg("path", { class: "cursor" })];
    const onpointerdown = (event) => event.button === 0 && !event.target.closest(".chip") && this.#press(index, event);
    const oncontextmenu = (event) => (event.preventDefault(), this.use(TOOLS.x, this.#aim(index, event)));
    const canvas = svg("svg", { onpointerdown, oncontextmenu }, drawn, selection, cursor);
    const act = (label, action, disabled) =>
      button(label, ({ target }) => (target.blur(), this.editor.edit({ row: index, ...action })), { disabled });
    const menu = html("div", { class: "row-menu" },
      button(`${index + 1}`, () => {}, { "aria-label": `Row ${index + 1} actions` }),
      html("div", null,
        act("Move up", { type: "ReorderRow", to: index - 1 }, index === 0),
        act("Move down", { type: "ReorderRow", to: index + 1 }, index === count - 1),
        act("Reverse", { type: "ReverseRow" }),
        act("Read again", { type: "ReadRow" }),
        act("Delete row", { type: "DeleteRow" })));
    const element = html("div", { class: "row" }, menu, html("div", { class: "strip" }, picture, canvas));
    return { element, picture, canvas, drawn, selection, cursor };
  }

  #drawRow(index, scale) {
    const { id, tray, strip } = this.editor.view;
    const [row, parts] = [tray.rows[index], this.#rows[index]];
    const [length, thickness] = [lengthOf(row) * scale, row.diameter_px * scale];
    const [margin, height] = [strip.margin * thickness, strip.height * thickness];
    const x = (at) => margin + at * length;
    const y = (across) => SCALE_PX + height / 2 + across * thickness;
    parts.frame = { x, y, top: SCALE_PX, bottom: SCALE_PX + height, margin, length };
    parts.canvas.setAttribute("width", length + 2 * margin);
    parts.canvas.setAttribute("height", SCALE_PX + height + BAND_PX);
    Object.assign(parts.picture.style, { top: `${SCALE_PX}px`, width: `${length + 2 * margin}px`, height: `${height}px` });
    const [[x0, y0], [x1, y1]] = [row.start, row.end];
    const full = thickness * devicePixelRatio > strip.core_px;
    const source = `/images/${id}/strip?${new URLSearchParams({ x0, y0, x1, y1, diameter_px: row.diameter_px, full })}`;
    if (parts.picture.getAttribute("src") !== source) parts.picture.src = source;
    fill(parts.drawn, overlay(this.editor, index, parts.frame));
  }

  #spot(row, event) {
    const { canvas, frame } = this.#rows[row];
    const at = (event.clientX - canvas.getBoundingClientRect().left - frame.margin) / frame.length;
    return { row, at: Math.min(1, Math.max(0, at)), reach: REACH_PX / frame.length };
  }

  /** Anywhere on an inclined joint's trace, or on a label, counts as its place on the centre line. */
  #aim(row, event, under = event.target) {
    const spot = this.#spot(row, event);
    return { ...spot, at: Number(under.closest("[data-at]")?.dataset.at ?? spot.at) };
  }

  #point(event) {
    this.#pointer = event;
    const spot = this.hovered;
    this.#rows.forEach(({ cursor, canvas, frame }, index) => {
      const here = spot?.row === index;
      cursor.setAttribute("d", here ? `M${frame.x(spot.at)} ${frame.top}V${frame.bottom + BAND_PX}` : "");
      canvas.classList.toggle("on-edge", here && !this.tool.stretches && thingsAt(this.editor.view, spot).edge !== null);
    });
  }

  #press(index, press) {
    const from = this.#aim(index, press);
    const carried = (event) => Math.min(1, Math.max(0, from.at + this.#spot(index, event).at - this.#spot(index, press).at));
    const { row, edge } = thingsAt(this.editor.view, from);
    const movesEdge = edge !== null && !this.tool.stretches;
    const snapped = (spot) => edgesOf(row)[thingsAt(this.editor.view, spot).edge] ?? spot.at;
    const move = (event) => {
      const ends = movesEdge ? [from.at, carried(event)] : [snapped(from), snapped(this.#spot(index, event))];
      this.select({ ...from, stretch: ends.sort((a, b) => a - b) });
    };
    const end = (event, dragged) => {
      if (dragged && !movesEdge) return this.tool.stretches && this.use(this.tool);
      const hadSelection = this.selected;
      this.select(null);
      if (!dragged) return hadSelection || this.use(this.tool, from);
      const to = carried(event);
      this.editor.edit((view) => {
        const { edge } = thingsAt(view, from);
        return edge !== null && { type: "MoveEdge", row: index, index: edge, to };
      });
    };
    follow(press, { move, end, cancel: () => this.select(null) });
  }
}
