// The overview of a count: its slides, and how far each has come.

import { get } from "../api.js";
import { html } from "../dom.js";
import { addressOf, setQueue } from "../queue.js";
import { warn } from "../status.js";
import { counted } from "../words.js";

/** Fetch the slides, and make them the queue. */
export async function loadSlides() {
  const result = await get("counts");
  setQueue(result.slides);
  return result;
}

const card = (slide) =>
  html("a", { class: `slide-card ${slide.named ? "edited" : "open"}`, href: addressOf(slide.id) },
    html("img", { loading: "lazy", src: `/images/${slide.fields[0].views[0].digest}/thumbnail`, alt: "" }),
    html("b", { title: slide.name }, slide.name),
    html("small", null, `${counted(slide.named, "point")} named · ${counted(slide.fields.length, "field")}`),
    html("small", { class: "rock" }, slide.named ? "…" : "Not counted"));

/** Names take a moment each, so they come after the page. */
async function addNames(slides, cards, signal) {
  for (const [index, slide] of slides.entries()) {
    if (!slide.named || signal.aborted) continue;
    const { naming, settled } = await get(`counts/${slide.id}/estimate`);
    cards[index].querySelector(".rock").textContent = naming ? `${settled ? "✓" : "Perhaps"} ${naming.garzanti.name}` : "No name";
    if (settled) cards[index].classList.replace("edited", "accepted");
  }
}

export async function open(_, signal) {
  const { slides, problems } = await loadSlides();
  const cards = slides.map(card);
  const next = slides.find((slide) => !slide.named);
  const element = html("div", { class: "slides" },
    html("div", { class: "heading-bar" },
      html("h1", { class: "name" }, counted(slides.length, "slide")),
      next && html("a", { class: "primary push", href: addressOf(next.id) }, `Count ${next.name}`)),
    html("div", { class: "sheet" },
      problems.length > 0 && html("details", null,
        html("summary", { class: "bad" }, counted(problems.length, "problem")),
        problems.map(({ file, problem }) => html("p", { class: "note" }, `${file}: ${problem}`))),
      html("div", { class: "gallery" }, cards)));
  addNames(slides, cards, signal).catch((error) => warn(error.message));
  return { element, draw() {} };
}
