// The overview of a log: one hole's tracks beside its queue of trays.

import { get } from "../api.js";
import { button, fill, html } from "../dom.js";
import { mostDoubtfulFirst, progress, setQueue } from "../queue.js";
import { counted, number } from "../words.js";
import { length } from "./depths.js";
import { trayCard } from "./queue.js";
import { tracks } from "./tracks.js";

const ORDERS = {
  "Most doubtful first": mostDoubtfulFirst,
  "By depth": (trays) => [...trays].sort((a, b) => (a.from_m ?? 1e9) - (b.from_m ?? 1e9)),
};
const LEGEND = [
  ["open", "To review"], ["edited", "Edited"], ["accepted", "Accepted"], ["problem", "Problem"],
  ["rubble", "NI, rubble"], ["lost", "NR, lost core"],
];
const ZOOMED_PX_PER_M = 24;
let order = Object.keys(ORDERS)[0];
let zoomed = false;

export const addressOfHole = (hole) => `#list/${encodeURIComponent(hole)}`;

/** Fetch a hole, or without a name the first, and make its trays the queue. */
export async function loadHole(name) {
  const hole = await get(name === undefined ? "hole" : `hole?${new URLSearchParams({ name })}`);
  setQueue(ORDERS[order](hole.trays));
  return hole;
}

const totalsOf = ({ length_m, rqd, tcr }) => rqd !== null && ` · ${length(length_m, 1)} · RQD ${number(rqd)} % · TCR ${number(tcr)} %`;

function title({ name, holes }) {
  const label = (hole) => hole || "No hole";
  if (holes.length < 2) return html("h1", null, label(name));
  const onchange = (event) => (location.hash = addressOfHole(event.target.value));
  const option = (hole) =>
    html("option", { value: hole.name, selected: hole.name === name }, `${label(hole.name)} (${hole.accepted}/${hole.trays})`);
  return html("select", { class: "holes", "aria-label": "Hole", onchange }, holes.map(option));
}

export async function open(name) {
  const hole = await loadHole(name);
  const placed = (items) => items.filter((item) => item.from_m != null);
  const trays = placed(hole.trays);
  const [head, plot, choices, cards] = ["heading-bar", "plot", "choices", "cards"].map((name) => html("div", { class: name }));
  const scale = button("", () => ((zoomed = !zoomed), drawTracks()));

  function drawTracks() {
    scale.textContent = zoomed ? "Fit the hole" : "Zoom in";
    const reach = Math.max(...trays.map((tray) => tray.to_m)) - Math.min(...trays.map((tray) => tray.from_m));
    const height = zoomed ? Math.min(30000, Math.max(2 * plot.clientHeight, reach * ZOOMED_PX_PER_M)) : plot.clientHeight;
    fill(plot, tracks({ trays, intervals: placed(hole.intervals), zones: hole.zones }, plot.clientWidth, height));
  }

  function drawQueue() {
    const queue = ORDERS[order](hole.trays);
    const mostDoubt = Math.max(...queue.map((tray) => (tray.accepted ? 0 : tray.doubt)));
    setQueue(queue);
    fill(head, title(hole), html("span", { class: "muted" }, counted(queue.length, "tray"), totalsOf(hole.totals)), progress(queue, "trays"));
    fill(choices, Object.keys(ORDERS).map((name) =>
      button(name, () => ((order = name), drawQueue()), { "aria-pressed": `${name === order}` })));
    fill(cards,
      hole.problems.length > 0 && html("details", null,
        html("summary", { class: "bad" }, `${counted(hole.problems.length, "other problem")}`),
        hole.problems.map(({ file, problem }) => html("p", { class: "note" }, `${file}: ${problem}`))),
      queue.map((tray) => trayCard(tray, mostDoubt)));
  }

  // Pointing at a tray on one side shows it on the other.
  function onpointerover({ target }) {
    const id = target.closest("[data-tray]")?.dataset.tray;
    element.querySelectorAll(".lit").forEach((lit) => lit.classList.remove("lit"));
    element.querySelectorAll(`[data-tray="${id}"]`).forEach((twin) => twin.classList.add("lit"));
    if (plot.contains(target)) cards.querySelector(".lit")?.scrollIntoView({ block: "nearest" });
  }

  const legend = LEGEND.map(([look, label]) => html("span", null, html("i", { class: look }), label));
  const element = html("div", { class: "hole", onpointerover }, head,
    trays.length > 0 && html("section", null, plot, html("div", { class: "legend" }, legend, scale)),
    html("section", { class: "queue" }, choices, cards));
  drawQueue();
  return { element, draw: () => trays.length && drawTracks() };
}
