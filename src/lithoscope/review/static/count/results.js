// The side panel: the name, the shares with their limits, the porosity and the grain size.

import { html } from "../dom.js";
import { counted, number } from "../words.js";

const limits = ({ low, high }) => (low == null ? "" : `${number(low, 1)}–${number(high, 1)}`);

export const swatch = (colour) => html("i", { class: "swatch", style: { background: colour } });

function name({ naming, odds, settled, why_unnamed, triangle }) {
  if (!naming) return html("p", { class: "muted unnamed" }, why_unnamed);
  const [q, f, l] = naming.qfl.map((percent) => number(percent));
  return [
    html("p", { class: `kicker ${settled ? "good" : "warn"}` }, settled ? "The name is settled" : "Not settled yet"),
    html("h2", null, naming.garzanti.name),
    html("p", { class: "note" }, odds[0]),
    html("div", { class: "beside" },
      html("img", { src: triangle, alt: "QFL triangle" }),
      html("div", null,
        html("p", null, `Q ${q} · F ${f} · L ${l}`),
        html("p", null, "Folk: ", html("b", null, naming.folk.name)),
        html("p", { class: "note" }, odds[1]))),
  ];
}

function grains({ grain_size: size, least_grains }, measured) {
  if (!size) return `${measured} measured. Drag across the grain at a point before you name it. Sizes need a scale and ${least_grains} grains.`;
  const sizes = ["d10", "d50", "d90"].map((which) => `${which.toUpperCase()} ${number(size[`${which}_um`])}`);
  return `${sizes.join(", ")} µm, from ${counted(size.grains, "grain")}: ${size.sorting}, ${number(size.sorting_phi, 2)} phi.`;
}

export function results(estimate, colours, measured) {
  const { modes, porosity, named, notes, coverage } = estimate;
  const line = (mode) =>
    html("tr", null,
      html("td", null, swatch(colours[mode.constituent]), mode.constituent),
      [mode.points, number(mode.percent, 1), limits(mode)].map((cell) => html("td", { class: "num" }, cell)));
  return [
    name(estimate),
    named > 0 && html("table", null,
      html("tr", null, html("th"), ["Points", "%", "95 % limits"].map((heading) => html("th", { class: "num" }, heading))),
      modes.map(line)),
    html("p", { class: "porosity" }, html("b", null, "Porosity "), porosity
      ? `${number(porosity.percent, 1)} % (${limits(porosity) || "by the resin's colour alone"})`
      : "is not given, since no resin was found."),
    html("p", { class: "grains" }, html("b", null, "Grains: "), grains(estimate, measured)),
    notes.map((note) => html("p", { class: "notice" }, note)),
    html("p", { class: "note" }, coverage),
  ];
}
