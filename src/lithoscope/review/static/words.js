// Numbers and times as the page writes them.

export const number = (value, decimals = 0) => (value == null ? "–" : value.toFixed(decimals));

/** Rounded outwards, so that it holds whatever lies within it. */
export const range = (low, high) => (low == null ? "–" : `${Math.floor(low + 0.05)}–${Math.ceil(high - 0.05)}`);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const TIMES = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

export const time = (when) => (Number.isNaN(Date.parse(when)) ? when : TIMES.format(new Date(when)));
