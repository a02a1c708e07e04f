// The whole photo with its rows on it, to draw a row, to move one, or to measure the scale. Small, it is only shown.

import { fill, follow, html, svg } from "../dom.js";
import { askScale } from "./forms.js";
import { lengthOf, placeOf, pointAt, traceOf } from "./geometry.js";
import { originLook } from "./joints.js";
import { lookOf, pieceOf } from "./overlay.js";

const SHORTEST_DRAG_PX = 30;
const USUAL_ROW_DIAMETERS = 16;

export class Photo {
  #picture = html("img", { alt: "The photo", draggable: "false" });
  #canvas = svg("svg", { onpointerdown: (event) => (this.measured ? this.#measure(event) : this.#drawNewRow(event)) });
  #scale = 1;
  /** While the scale is being measured, the points that were clicked; otherwise null. */
  measured = null;
  element = html("div", { class: "photo" }, html("div", null, this.#picture, this.#canvas));

  constructor(editor) {
    this.editor = editor;
  }

  /** The zoom at which a photo pixel is a screen pixel. */
  get fullZoom() {
    const [width, height] = this.editor.view.tray.size_px;
    return Math.max(width / (this.element.offsetWidth - 2), height / (this.element.offsetHeight - 2));
  }

  draw(zoom) {
    const { digest, tray } = this.editor.view;
    this.#scale = zoom / this.fullZoom;
    const [width, height] = tray.size_px.map((side) => Math.floor(side * this.#scale));
    const source = `/images/${digest}/${zoom > 1 ? "full" : "preview"}`;
    if (this.#picture.getAttribute("src") !== source) this.#picture.src = source;
    for (const part of [this.#picture, this.#canvas]) Object.assign(part.style, { width: `${width}px`, height: `${height}px` });
    const cross = (point) => svg("path", { class: "measured", d: `M${this.#points([point])}m-9 0h18m-9-9v18` });
    fill(this.#canvas, this.measured?.map(cross) ?? svg("g", { class: "overlay" }, tray.rows.map((row, index) => this.#row(row, index))));
  }

  #measure(press) {
    if (press.button !== 0) return;
    press.preventDefault();
    const points = (this.measured = [...this.measured, this.#photoPoint(press)]);
    if (points.length === 2) this.measured = null;
    this.editor.draw();
    if (points.length === 2) askScale(this.editor, ...points);
  }

  #points = (points) => points.map((point) => point.map((value) => value * this.#scale)).join(" ");

  #outline = (row) => this.#points([[0, -0.5], [1, -0.5], [1, 0.5], [0, 0.5]].map((place) => pointAt(row, ...place)));

  #photoPoint(event) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return [(event.clientX - left) / this.#scale, (event.clientY - top) / this.#scale];
  }

  #row(row, index) {
    const drags = (reshape) => (press) => this.#drag(press, reshape, { type: "MoveRow", row: index });
    const handle = (name, title, point, reshape, ...shapes) =>
      svg("g", { class: `handle ${name}`, transform: `translate(${this.#points([point])})`, onpointerdown: drags(reshape) },
        svg("title", null, title), shapes);
    const shifted = (point, from) => {
      const shift = (end) => end.map((value, axis) => value + point[axis] - from[axis]);
      return { ...row, start: shift(row.start), end: shift(row.end) };
    };
    const turn = (180 / Math.PI) * Math.atan2(row.end[1] - row.start[1], row.end[0] - row.start[0]);
    return svg("g", { class: "channel" },
      row.spans.map((span) => svg("polyline", {
        class: `piece ${lookOf(span, pieceOf(this.editor.view, index, span))}`,
        points: this.#points([pointAt(row, span.start, 0.5), pointAt(row, span.end, 0.5)]),
      })),
      this.editor.view.contacts.filter((contact) => contact.row === index).map((contact) =>
        svg("g", { class: `joint ${originLook(contact)}` }, svg("polyline", { points: this.#points(traceOf(row, contact)) }))),
      svg("polygon", { class: "outline", points: this.#outline(row), onpointerdown: drags(shifted) }, svg("title", null, "Drag to move the row")),
      handle("start", "Drag the row's start", row.start, (start) => ({ ...row, start }), svg("circle", { r: 9 }), svg("text", { y: 4 }, `${index + 1}`)),
      handle("end", "Drag the row's end", row.end, (end) => ({ ...row, end }), svg("path", { d: "M-7-8L8 0L-7 8Z", transform: `rotate(${turn})` })),
      handle("width", "Drag to fit the core's thickness", pointAt(row, 0.5, -0.5),
        (point) => ({ ...row, diameter_px: 2 * Math.abs(placeOf(row, point)[1]) * row.diameter_px }), svg("circle", { r: 5 })));
  }

  #drawNewRow(press) {
    const known = this.editor.view.tray.rows[0]?.diameter_px;
    const drawn = (end, start) => ({ start, end, diameter_px: known ?? lengthOf({ start, end }) / USUAL_ROW_DIAMETERS });
    this.#drag(press, drawn, { type: "AddRow" });
  }

  /** `reshape(point, first point)` gives the row as it would be if the drag ended there. */
  #drag(press, reshape, action) {
    if (press.button !== 0) return;
    press.stopPropagation();
    const from = this.#photoPoint(press);
    const ghost = this.#canvas.appendChild(svg("polygon", { class: "ghost" }));
    const shaped = (event) => reshape(this.#photoPoint(event), from);
    follow(press, {
      move: (event) => ghost.setAttribute("points", this.#outline(shaped(event))),
      cancel: () => ghost.remove(),
      end: (event, dragged) => {
        const { start, end, diameter_px } = shaped(event);
        if (!dragged || lengthOf({ start, end }) * this.#scale < SHORTEST_DRAG_PX) return ghost.remove();
        this.editor.edit({ ...action, start, end, diameter_px });
      },
    });
  }
}
