// Canvases that show a part of a photo. Places are in the pixels of the field's first view.

import { html } from "../dom.js";

const photos = new Map();

/** A photo that is loaded and decoded once. `ready` is called if it was not yet. */
export function photo(view, kind, ready) {
  const src = `/images/${view.digest}/${kind}`;
  if (!photos.has(src)) photos.set(src, html("img", { src }));
  const image = photos.get(src);
  if (!image.complete) image.onload = ready;
  return image;
}

export class Pane {
  canvas = html("canvas");
  caption = html("figcaption");
  element = html("figure", { class: "pane" }, this.canvas, this.caption);
  #pen = this.canvas.getContext("2d");
  #scale = 1;
  #corner = [0, 0];

  /** Show `span` pixels of the field across the shorter side, around `centre`; or, with no span, all of it. */
  show(image, field, view, centre, span) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const size = (view.shift ? field.views[0] : view).size_px;
    const [shiftX, shiftY] = view.shift ?? [0, 0];
    if (!span) centre = [size[0] / 2, size[1] / 2];
    this.#scale = span ? Math.min(width, height) / span : Math.min(width / size[0], height / size[1]);
    this.#corner = [centre[0] - width / 2 / this.#scale, centre[1] - height / 2 / this.#scale];
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    const corner = this.onScreen([-shiftX * size[0], -shiftY * size[1]]);
    if (image.naturalWidth) this.#pen.drawImage(image, ...corner, size[0] * this.#scale, size[1] * this.#scale);
    return image.naturalWidth > 0;
  }

  onScreen = ([x, y]) => [(x - this.#corner[0]) * this.#scale, (y - this.#corner[1]) * this.#scale];

  inField(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [this.#corner[0] + (event.clientX - left) / this.#scale, this.#corner[1] + (event.clientY - top) / this.#scale];
  }

  /** Dark under light, so that it shows on any mineral. */
  #stroke(path, colour) {
    for (const [strokeStyle, lineWidth] of [["#000", 3.5], [colour, 1.5]]) {
      Object.assign(this.#pen, { strokeStyle, lineWidth }).stroke(path);
    }
  }

  /** It is open in the middle, so that it never hides what it points at. */
  crosshair(place, reach = 40) {
    const [x, y] = this.onScreen(place);
    const arms = [[1, 0], [-1, 0], [0, 1], [0, -1]].map(([a, b]) => `M${x + 5 * a} ${y + 5 * b}L${x + reach * a} ${y + reach * b}`);
    this.#stroke(new Path2D(arms.join("")), "#ff4136");
  }

  line(from, to) {
    this.#stroke(new Path2D(`M${this.onScreen(from)}L${this.onScreen(to)}`), "#ffe14d");
  }

  dot(place, fillStyle) {
    const path = new Path2D();
    path.arc(...this.onScreen(place), 3, 0, 2 * Math.PI);
    Object.assign(this.#pen, { fillStyle, strokeStyle: "#000", lineWidth: 1 }).fill(path);
    this.#pen.stroke(path);
  }
}
