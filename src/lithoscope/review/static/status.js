// Telling the user what is saved, and what is not.

import { get } from "./api.js";
import { button, fill, html } from "./dom.js";

const POLL_MS = 1000;
const PASSING_MS = 5000;
// An edit that made no sense, such as a break in rubble. Any other failure stays on show.
const REFUSED = 422;
const WORDS = {
  current: "Saved · tables up to date",
  updating: "Saved · updating tables…",
  waiting: "Saved · tables wait for another job",
  failed: "Saved · tables out of date",
};
const line = document.querySelector("#status");
const banner = document.querySelector("#alert");
let unsaved = 0;
let reported = null;
let fading = null;

function say(state, text, title = "") {
  Object.assign(line, { className: state, textContent: text, title });
}

/** A `passing` message fades. `undo` is offered as a button. */
export function warn(message, { passing, undo } = {}) {
  clearTimeout(fading);
  if (passing) fading = setTimeout(() => (banner.hidden = true), PASSING_MS);
  fill(banner, html("span", null, message), undo && button("Undo", undo), button("Dismiss", () => (banner.hidden = true)));
  banner.hidden = false;
}

/** Run a save, keeping the page from closing meanwhile. If it fails, say why and throw. */
export async function saving(save) {
  unsaved += 1;
  say("updating", "Saving…");
  try {
    const result = await save();
    banner.hidden = true;
    say("updating", WORDS.updating);
    return result;
  } catch (error) {
    say("failed", "Not saved");
    warn(`Not saved. ${error.message}`, { passing: error.status === REFUSED });
    throw error;
  } finally {
    unsaved -= 1;
  }
}

export async function watchResults() {
  try {
    const { state, cause } = await get("results");
    const failureShown = !banner.hidden && line.textContent === "Not saved";
    if (!unsaved && !failureShown) say(state, WORDS[state], cause ?? "");
    if (state === "failed" && cause !== reported) warn(`Your edits are saved, but the tables are not. ${cause}`);
    if (state === "current" && reported && !failureShown) banner.hidden = true;
    reported = cause;
  } catch (error) {
    say("failed", "No server", error.message);
  }
  setTimeout(watchResults, POLL_MS);
}

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
