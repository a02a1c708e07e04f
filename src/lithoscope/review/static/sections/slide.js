// The page on which one slide is named.

import { get } from "../api.js";
import { button, fill, html, keyCap, onKeys } from "../dom.js";
import { Editor } from "../editor.js";
import { inQueue, placeInQueue } from "../queue.js";
import { time } from "../words.js";
import { labelField } from "./label.js";
import { loadSlides, percent } from "./slides.js";
import { viewer } from "./viewer.js";

function naming(view, field, setLabel) {
  const guess = ({ label, probability }, index) =>
    button([
      keyCap(`${index + 1}`), html("span", null, label), percent(probability),
      html("span", { class: "bar" }, html("span", { style: { width: `${100 * probability}%` } })),
    ], () => setLabel(label), { class: "guess", "aria-pressed": `${view.accepted && label === view.label}` });
  return [
    html("p", { class: "kicker" }, view.accepted ? "Your label" : "The model's answer"),
    html("h2", null, view.label),
    view.accepted && html("p", { class: "note" }, `${view.reviewed_by} · ${time(view.reviewed_at)}`),
    view.accepted && button("Go back to the model's answer", () => setLabel(null)),
    !view.accepted && view.why_unknown && html("p", { class: "notice" }, view.why_unknown),
    html("h4", null, "The model's guesses"),
    view.guesses.map(guess),
    html("h4", null, "Another label"),
    field.offering(view.labels),
    view.similar.length > 0 && [
      html("h4", null, "Most like these training images"),
      html("div", { class: "likenesses" }, view.similar.map(({ number, label, file }) =>
        html("figure", { title: file }, html("img", { src: `/examples/${number}`, alt: file }), html("figcaption", null, label)))),
    ],
    html("p", { class: "note" }, "Keys: ↑ ↓ views, ← → slides, L to type a label."),
  ];
}

export async function open(id, signal) {
  const editor = new Editor(`slides/${id}`, await get(`slides/${id}`), draw);
  if (!inQueue(id)) await loadSlides();
  const place = placeInQueue(id, "#");
  const views = viewer(editor.view.images);
  const [head, side] = [html("div", { class: "heading-bar" }), html("aside")];
  const field = labelField((label) => editor.edit({ label }));
  const setLabel = field.save;

  async function accept() {
    const typed = field.typed();
    const saved = await (typed ? setLabel(typed) : editor.edit((view) => ({ label: view.label })));
    if (saved && !signal.aborted) place.nextOpen();
  }

  function draw() {
    const { view } = editor;
    place.setAccepted(view.accepted);
    fill(head,
      html("h1", null, html("a", { href: "#" }, "Slides"), ` › ${view.name}`),
      place.stepper(),
      button([view.accepted ? "Next to review" : "Accept", keyCap("A")], accept, { class: "primary" }));
    fill(side, naming(view, field, setLabel));
  }

  onKeys({
    ...Object.fromEntries(editor.view.guesses.map(({ label }, index) => [index + 1, () => setLabel(label)])),
    a: accept, arrowleft: place.previous, arrowright: place.next, l: field.focus,
    arrowup: () => views.step(-1), arrowdown: () => views.step(1), e: views.nextLayer,
  }, signal);
  return { element: html("div", { class: "slide" }, head, views.element, side), draw };
}
