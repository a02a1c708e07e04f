// Depths as the page writes and reads them: in the log's unit, though the server deals in metres.

import { job } from "../api.js";
import { number } from "../words.js";

const METRES_IN = { m: 1, cm: 0.01, mm: 0.001, ft: 0.3048, in: 0.0254 };

export const { unit } = job;

export const inUnit = (metres) => metres / METRES_IN[unit];

export const depths = ({ from_m, to_m }) =>
  from_m == null ? "no depths" : `${number(inUnit(from_m), 2)}–${number(inUnit(to_m), 2)} ${unit}`;

export const length = (metres, decimals = 2) => `${number(inUnit(metres), decimals)} ${unit}`;

/** An interval's fractures in a metre or a foot. */
export const frequency = ({ fractures_per_m }) => fractures_per_m && fractures_per_m * METRES_IN[unit];

const SMALL = unit === "ft" ? { name: "in", decimals: 1 } : { name: "mm", decimals: 0 };

export const smallUnit = SMALL.name;

/** A piece's length. It is rounded down, so that one just short of 100 mm never reads as 100. */
export const small = (mm) => number(Math.floor(mm + 1e-6) / 1000 / METRES_IN[smallUnit], SMALL.decimals);

/** To two decimals of the log's unit. */
export const rounded = (metres) => inUnit(metres).toFixed(2) * METRES_IN[unit];

const typed = (metres) => (metres == null ? "" : +inUnit(metres).toFixed(4));

/** A field of a form, for `toMetres` to read back. Each of `offers` is `{metres, why}`. */
export const field = (name, metres, offers = []) =>
  ({ label: `${name}, ${unit}`, value: typed(metres), offers: offers.map(({ metres, why }) => ({ value: typed(metres), why })) });

/** A length typed with a point or a comma, and perhaps a unit; null if nothing was typed. */
export function toMetres(text) {
  if (!text.trim()) return null;
  const [, figures, named] = text.trim().toLowerCase().match(/^(\d+[.,]?\d*|[.,]\d+)\s*(m|cm|mm|ft|in)?$/) ?? [];
  if (!figures) throw new Error(`“${text}” is not a length. Type one such as 12.5.`);
  if (/^[1-9]\d?,\d{3}$/.test(figures)) throw new Error(`${figures} can be read two ways. Use a decimal point.`);
  return +(figures.replace(",", ".") * METRES_IN[named ?? unit]).toFixed(6);
}
