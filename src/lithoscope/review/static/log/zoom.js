// Zooming a pane of the stage about a point. A pane has `element`, `fullZoom` and `draw(zoom)`.

const STEP = 1.5;

export class Zoom {
  level = 1;
  #pointer = null;

  /** `pane()` gives the pane that is being zoomed; `redraw()` draws it at `level`. */
  constructor(stage, pane, redraw) {
    Object.assign(this, { stage, pane, redraw });
    stage.addEventListener("pointermove", (event) => (this.#pointer = event));
    stage.addEventListener("pointerleave", () => (this.#pointer = null));
    const onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.to(this.level * STEP ** (-Math.max(-50, Math.min(50, event.deltaY)) / 50));
    };
    stage.addEventListener("wheel", onwheel, { passive: false });
  }

  in = () => this.to(this.level * STEP);
  out = () => this.to(this.level / STEP);
  /** Between the whole tray and full resolution; a small photo is doubled instead. */
  toggle = () => this.to(this.level > 1 ? 1 : this.pane().fullZoom > 1.2 ? this.pane().fullZoom : 2);

  /** Move the view by a third of itself, each way. */
  pan = (right, down) => this.stage.scrollBy((right * this.stage.clientWidth) / 3, (down * this.stage.clientHeight) / 3);

  /** Bring a point of the screen to the middle of the stage. */
  centre([x, y]) {
    const box = this.stage.getBoundingClientRect();
    this.stage.scrollBy(x - box.left - box.width / 2, y - box.top - box.height / 2);
  }

  to(level) {
    const { element, fullZoom } = this.pane();
    const box = this.stage.getBoundingClientRect();
    const [x, y] = [this.#pointer?.clientX ?? box.left + box.width / 2, this.#pointer?.clientY ?? box.top];
    const pictures = [...element.querySelectorAll("img")];
    const anchor = pictures.findLast((picture) => picture.getBoundingClientRect().top <= y) ?? pictures[0];
    if (!anchor) return;
    const before = anchor.getBoundingClientRect();
    this.level = Math.max(1, Math.min(level, Math.max(4, 2 * fullZoom)));
    this.redraw();
    const after = anchor.getBoundingClientRect();
    this.stage.scrollBy(
      after.left + ((x - before.left) / before.width) * after.width - x,
      after.top + ((y - before.top) / before.height) * after.height - y,
    );
  }
}
