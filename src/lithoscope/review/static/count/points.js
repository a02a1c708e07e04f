// A slide's points. An edit shows at once and is saved behind it, and the estimate follows when it can.

import { get } from "../api.js";
import { Editor } from "../editor.js";
import { warn } from "../status.js";

export class Points {
  estimate = null;
  #unsaved = new Map();
  #past = [];
  #future = [];
  #asking = false;
  #stale = false;

  constructor(path, view, draw) {
    Object.assign(this, { path, draw, editor: new Editor(path, view, () => this.refresh()) });
  }

  get view() {
    return this.editor.view;
  }

  /** Each has `field`, `place`, `label` and `grain_px`. */
  get all() {
    return this.view.points.map(({ field, point }, number) =>
      ({ field, place: [point.x_px + 0.5, point.y_px + 0.5], ...point, ...this.#unsaved.get(number) }));
  }

  set(number, change) {
    const { label, grain_px } = this.all[number];
    this.#past.push({ number, before: { label, grain_px }, after: { label, grain_px, ...change } });
    this.#future = [];
    this.#save(number, this.#past.at(-1).after);
  }

  /** These give the number of the point that they changed. */
  undo = () => this.#replay(this.#past, this.#future, "before");
  redo = () => this.#replay(this.#future, this.#past, "after");

  #replay(from, to, side) {
    const step = from.pop();
    if (!step) return undefined;
    to.push(step);
    this.#save(step.number, step[side]);
    return step.number;
  }

  async #save(number, state) {
    this.#unsaved.set(number, state);
    const saved = await this.editor.edit({ type: "SetPoint", number, ...state });
    if (this.#unsaved.get(number) === state) this.#unsaved.delete(number);
    if (saved) return;
    [this.#past, this.#future] = [[], []];
    this.draw();
  }

  /** One request at a time, so that quick counting builds no queue. */
  async refresh() {
    this.#stale = true;
    if (this.#asking) return;
    this.#asking = true;
    while (this.#stale) {
      this.#stale = false;
      this.estimate = await get(`${this.path}/estimate`).catch((error) => (warn(error.message), this.estimate));
      this.draw();
    }
    this.#asking = false;
  }
}
