// All the slides of a lesson, in groups: by likeness, or by the rock that is named or suggested.

import { button, html } from "../dom.js";
import { counted } from "../words.js";

export const rockOf = (slide) => (slide.accepted ? slide.label : slide.suggestion);

function card(slide, current, choose) {
  const rock = slide.accepted
    ? html("b", { class: "rock" }, html("span", { class: "good" }, "✓ "), slide.label)
    : html("small", { class: "rock" }, slide.suggestion ? `${slide.suggestion}?` : "No name yet");
  return button(
    [html("img", { loading: "lazy", src: `/images/${slide.cover}/thumbnail`, alt: "" }), rock, html("small", null, slide.name)],
    () => choose(slide.id),
    { class: `slide-card ${slide.accepted ? "accepted" : "open"}`, title: `${slide.name}: ${rockOf(slide) ?? "no name yet"}`, "aria-pressed": `${slide.id === current}` });
}

export function groups(slides, byRock, current, choose) {
  const found = Map.groupBy(slides, (slide) => (byRock ? rockOf(slide) ?? "No name yet" : `Group ${slide.group + 1}`));
  return [...found.keys()].sort(new Intl.Collator([], { numeric: true }).compare).map((title) =>
    html("section", null,
      html("h4", null, title, html("span", { class: "muted" }, ` · ${counted(found.get(title).length, "slide")}`)),
      html("div", { class: "gallery" }, found.get(title).map((slide) => card(slide, current, choose)))));
}
