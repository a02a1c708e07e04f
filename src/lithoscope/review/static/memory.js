// What a tab remembers of a job across Back and reload.

import { job } from "./api.js";

export const recall = (name) => JSON.parse(sessionStorage.getItem(`${job.folder}: ${name}`));

export const remember = (name, value) => sessionStorage.setItem(`${job.folder}: ${name}`, JSON.stringify(value));

/** Scroll an element to where it last was, and go on noting where it is. */
export function keepScroll(element, name) {
  element.scrollTop = recall(name) ?? 0;
  element.onscroll = () => element.isConnected && remember(name, element.scrollTop);
}
