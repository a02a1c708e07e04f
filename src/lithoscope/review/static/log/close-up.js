// The photo beside a form, enlarged on what is to be read. A click shows the whole photo, or enlarges another part.

import { html, svg } from "../dom.js";

// The room around a single point and around several, as shares of the photo.
const ROOM = { one: 0.12, several: 0.07 };

/** `points` are where the writing is; there may be none. */
export function closeUp({ digest, tray }, points) {
  const [width, height] = tray.size_px;
  const image = (size) => svg("image", { href: `/images/${digest}/${size}`, width, height, preserveAspectRatio: "none" });
  const canvas = svg("svg", { role: "img", "aria-label": "The photo, close up", onclick }, image("preview"), image("full"));

  /** Show these points with some room around them, or without any the whole photo. */
  function show(shown) {
    const range = (side, axis) => {
      const places = shown.map((point) => point[axis]);
      const room = side * (shown.length > 1 ? ROOM.several : ROOM.one);
      return shown.length ? [Math.max(0, Math.min(...places) - room), Math.min(side, Math.max(...places) + room)] : [0, side];
    };
    const [[left, right], [top, bottom]] = tray.size_px.map(range);
    canvas.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
    canvas.classList.toggle("enlarged", shown.length > 0);
  }

  function onclick({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(canvas.getScreenCTM().inverse());
    show(canvas.classList.contains("enlarged") ? [] : [[x, y]]);
  }

  show(points);
  return html("figure", { class: "close-up" }, canvas, html("figcaption", { class: "note" }, "Click the photo to enlarge a part, or to see it whole."));
}
