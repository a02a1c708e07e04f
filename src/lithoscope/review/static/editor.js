// One tray or slide as the server last gave it, and the edits on their way there.

import { get, post } from "./api.js";
import { saving } from "./status.js";

const CONFLICT = 409;

export class Editor {
  #last = Promise.resolve();
  #failures = 0;

  constructor(path, view, draw) {
    Object.assign(this, { path, view, draw });
  }

  /**
   * Send an action, or a function that makes one from the view, once earlier edits are answered.
   * Resolves to true if it was saved. Edits that waited behind a failure are dropped with it.
   */
  edit(action) {
    const failures = this.#failures;
    return (this.#last = this.#last.then(() => failures === this.#failures && this.#send(action)));
  }

  async #send(made) {
    const action = typeof made === "function" ? made(this.view) : made;
    if (!action) return false;
    const who = document.querySelector("#who").value;
    const saved = await saving(() =>
      post(this.path, { stamp: this.view.stamp, who, action }).catch(async (error) => {
        if (error.status === CONFLICT) this.view = await get(this.path);
        throw error;
      }),
    );
    if (saved) this.view = saved;
    else this.#failures += 1;
    this.draw();
    return Boolean(saved);
  }
}
