// Stepping through a tray's doubts: the places where the model is unsure and the answer changes RQD.

import { button, html, keyCap } from "../dom.js";
import { small, smallUnit } from "./depths.js";

const REACH = 0.002;
const ORIGINS = { n: "Natural", m: "Mechanical" };
const KINDS = { s: "Solid", r: "Rubble" };

/** What each kind of doubt asks, and the tools that answer it. */
export const QUESTIONS = {
  "possible break": { asks: "Is this a break? It is not counted.", answers: { ...ORIGINS, x: "No break" } },
  "faint break": { asks: "Is this a break? It is counted as natural.", answers: { ...ORIGINS, x: "No break" } },
  "faint X": { asks: "Did the logger mark this break with Xs? It is counted as natural.", answers: ORIGINS },
  solid: { asks: "Is this solid core? It is counted in RQD.", answers: KINDS },
  rubble: { asks: "Is this rubble? It is not counted in RQD.", answers: KINDS },
};

const compare = (one, other) => one.row - other.row || one.at - other.at;

export class Doubts {
  /** The doubt that is being looked at, or null. */
  shown = null;

  /** `look(doubt)` enlarges one, or shows the whole tray for null. */
  constructor(editor, look) {
    Object.assign(this, { editor, look });
  }

  get spot() {
    return this.shown && { row: this.shown.row, at: this.shown.at, reach: REACH };
  }

  show = (doubt) => this.look((this.shown = doubt ?? null));

  /** Past the last doubt, and before the first, lies the whole tray. */
  next = () => this.show(this.editor.view.doubts.find((doubt) => !this.shown || compare(doubt, this.shown) > 0));

  previous = () => this.show(this.editor.view.doubts.findLast((doubt) => !this.shown || compare(doubt, this.shown) < 0));

  /** The question and its answers. `pick(key)` uses a tool on the doubt. */
  bar(pick) {
    const { doubts } = this.editor.view;
    const { asks, answers } = QUESTIONS[this.shown.kind];
    const place = doubts.filter((doubt) => compare(doubt, this.shown) < 0).length + 1;
    return [
      html("b", null, `Doubt ${place} of ${Math.max(place, doubts.length)}`),
      html("span", { title: `${small(this.shown.stake_mm)} ${smallUnit} of core depends on it.` }, asks),
      Object.entries(answers).map(([key, label]) => button([label, keyCap(key.toUpperCase())], () => pick(key))),
      button(["Leave it", keyCap("Space")], this.next),
      button(["Whole tray", keyCap("Esc")], () => this.show(null)),
    ];
  }
}
