// The overview of a classification: its slides, the most doubtful first.

import { get } from "../api.js";
import { html } from "../dom.js";
import { addressOf, mostDoubtfulFirst, progress, setQueue } from "../queue.js";
import { counted } from "../words.js";
import { open as openTeaching } from "./teach.js";
import { isLikely, percent } from "./viewer.js";

/** Fetch the slides, and make them the queue. */
export async function loadSlides() {
  const result = await get("slides");
  result.slides = mostDoubtfulFirst(result.slides);
  setQueue(result.slides);
  return result;
}

function card(slide) {
  const state = slide.accepted ? "accepted" : slide.label === "unknown" ? "edited" : "open";
  const guess = `${percent(slide.confidence)} ${slide.label === slide.best_guess ? "" : slide.best_guess}`;
  return html("a", { class: `slide-card ${state}`, href: addressOf(slide.id) },
    html("img", { loading: "lazy", src: `/images/${slide.cover}/thumbnail`, alt: "" }),
    html("b", null, slide.accepted && html("span", { class: "good" }, "✓ "), slide.label),
    html("small", null, `Model: ${isLikely(slide.confidence) ? guess : "like nothing it knows"}`),
    html("small", null, `${slide.name} · ${counted(slide.views, "view")}${slide.earlier ? " · from an earlier run" : ""}`));
}

export async function open(name, signal) {
  if (name === "teach") return openTeaching(signal);
  const { slides, model, problems } = await loadSlides();
  const element = html("div", { class: "slides" },
    html("div", { class: "heading-bar" },
      html("h1", null, counted(slides.length, "slide")),
      html("span", { class: "muted name" }, `The most doubtful first · model ${model}`),
      slides.some((slide) => slide.given) &&
        html("a", { href: "/reviewed_labels.csv", download: true, title: "The accepted slides, as train sections takes them" }, "Download the labels table"),
      html("a", { class: "teach-link", href: "#list/teach" }, "Teach it your rocks"),
      progress(slides, "slides")),
    html("div", { class: "sheet" },
      problems.length > 0 && html("details", null,
        html("summary", { class: "bad" }, counted(problems.length, "problem")),
        problems.map(({ file, problem }) => html("p", { class: "note" }, `${file}: ${problem}`))),
      html("div", { class: "gallery" }, slides.map(card))));
  return { element, draw() {} };
}
