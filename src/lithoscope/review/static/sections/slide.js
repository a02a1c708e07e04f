// The page on which one slide is named.

import { get } from "../api.js";
import { button, fill, html, keyCap, onKeys } from "../dom.js";
import { Editor } from "../editor.js";
import { addressOf, inQueue, placeInQueue } from "../queue.js";
import { time } from "../words.js";
import { labelField, once, renameRock, undoButton, undoLast } from "./naming.js";
import { loadSlides } from "./slides.js";
import { isLikely, percent, viewer } from "./viewer.js";

function naming(view, field, setLabel, rename) {
  const likely = isLikely(view.confidence);
  const guess = ({ label, probability }, index) =>
    button([
      keyCap(`${index + 1}`), html("span", null, label), likely && percent(probability),
      likely && html("span", { class: "bar" }, html("span", { style: { width: `${100 * probability}%` } })),
    ], () => setLabel(label), { class: "guess", "aria-pressed": `${view.accepted && label === view.label}` });
  return [
    html("p", { class: "kicker" }, view.given ? "Your label" : "The model's answer"),
    html("h2", null, view.label),
    view.accepted && html("p", { class: "note" }, `${view.reviewed_by} · ${time(view.reviewed_at)}`),
    view.accepted && html("div", { class: "choices" },
      button(view.given ? "Go back to the model's answer" : "Review it again", () => setLabel(null)),
      view.given && view.given !== "unknown" && button("Rename or merge", rename)),
    !view.given && view.why_unknown && html("p", { class: "notice" }, view.why_unknown),
    html("h4", null, likely ? "The model's guesses" : "The nearest of the model's rocks"),
    view.guesses.map(guess),
    html("h4", null, "Another label"),
    field.offering(view.labels),
    view.similar.length > 0 && [
      html("h4", null, "Most like these training images"),
      html("div", { class: "likenesses" }, view.similar.map(({ number, label, file }) =>
        html("figure", { title: file }, html("img", { src: `/examples/${number}`, alt: file }), html("figcaption", null, label)))),
    ],
    html("p", { class: "note" }, "Keys: ↑ ↓ views, ← → slides, L to type a label, Ctrl+Z to undo."),
  ];
}

export async function open(id, signal) {
  const editor = new Editor(`slides/${id}`, await get(`slides/${id}`), draw);
  if (!inQueue(id)) await loadSlides();
  const place = placeInQueue(id, "#");
  const views = viewer(editor.view.images, { named: !editor.view.why_unknown });
  const [head, side] = [html("div", { class: "heading-bar" }), html("aside")];
  const field = labelField((label) => editor.edit({ label }), undo);
  const setLabel = field.save;
  const rename = () => renameRock(editor.view.given, editor.view.labels, reload);

  async function reload() {
    editor.view = await get(editor.path);
    draw();
  }

  async function undo() {
    if (!editor.view.undoable) return;
    const undone = await undoLast().catch(() => null);
    if (undone && undone !== id) location.hash = addressOf(undone);
    else await reload();
  }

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
      undoButton(view.undoable, undo),
      button([view.accepted ? "Next to review" : "Accept", keyCap("A")], once(accept), { class: "primary" }));
    fill(side, naming(view, field, setLabel, rename));
  }

  onKeys({
    ...Object.fromEntries(editor.view.guesses.map(({ label }, index) => [index + 1, () => setLabel(label)])),
    a: accept, arrowleft: place.previous, arrowright: place.next, l: field.focus, "ctrl+z": undo,
    arrowup: () => views.step(-1), arrowdown: () => views.step(1), e: views.nextLayer,
  }, signal);
  return { element: html("div", { class: "slide" }, head, views.element, side), draw };
}
