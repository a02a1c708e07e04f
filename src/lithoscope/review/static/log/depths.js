// Depths as the page writes and reads them: in the log's unit, though the server deals in metres.

import { job } from "../api.js";
import { number } from "../words.js";

const METRES_IN = { m: 1, ft: 0.3048 };

export const { unit } = job;

export const inUnit = (metres) => metres / METRES_IN[unit];

export const depths = ({ from_m, to_m }) =>
  from_m == null ? "no depths" : `${number(inUnit(from_m), 2)}–${number(inUnit(to_m), 2)} ${unit}`;

export const length = (metres, decimals = 2) => `${number(inUnit(metres), decimals)} ${unit}`;

/** A field of a form, for `toMetres` to read back. */
export const field = (name, metres) => ({ label: `${name}, ${unit}`, value: metres == null ? "" : +inUnit(metres).toFixed(4) });

/** A length typed with a point or a comma, and perhaps a unit; null if nothing was typed. */
export function toMetres(text) {
  if (!text.trim()) return null;
  const [, typed, named] = text.trim().toLowerCase().match(/^(\d+[.,]?\d*|[.,]\d+)\s*(m|ft)?$/) ?? [];
  if (!typed) throw new Error(`“${text}” is not a length. Type one such as 12.5.`);
  if (/^[1-9]\d?,\d{3}$/.test(typed)) throw new Error(`${typed} can be read two ways. Use a decimal point.`);
  return +(typed.replace(",", ".") * METRES_IN[named ?? unit]).toFixed(6);
}
