// Teaching: the user names the slide that is asked about, and suggestions for the rest follow.

import { get, post } from "../api.js";
import { show } from "../dialog.js";
import { button, fill, html, keyCap, onKeys } from "../dom.js";
import { Editor } from "../editor.js";
import { saving, warn } from "../status.js";
import { counted } from "../words.js";
import { labelField } from "./label.js";
import { groups, rockOf } from "./likeness.js";
import { percent } from "./slides.js";
import { viewer } from "./viewer.js";

const NUMBER_KEYS = 9;
const HARD_TEST = "The page asks about slides that are unlike each other, which makes a hard test. The rest usually fare better.";

function accuracy({ right, tried }) {
  if (!tried) return "Name two rocks, and two slides of one, to see the accuracy.";
  return `Accuracy so far: ${percent(right / tried)} (${right} of ${counted(tried, "named slide")}, held out). The rest usually fare better.`;
}

async function saveModel() {
  const { folder, notes } = await saving(() => post("model", {}));
  const dialog = show(
    html("h3", null, "The model is saved"),
    notes.map((note) => html("p", null, note)),
    html("p", { class: "muted" }, HARD_TEST),
    html("p", null, "To name slides with it, these too, give this folder to ", html("code", null, "lithoscope classify --model"), ":"),
    html("p", { class: "path" }, html("code", null, folder)),
    html("div", { class: "choices" }, button("Close", () => dialog.close())));
}

export async function open(signal) {
  const [head, shown, naming, tabs, sheet] = ["heading-bar", "shown", "naming", "layers", "sheet"].map((name) => html("div", { class: name }));
  const rocks = new Set(); // in the order of their keys, which must not change under the user's fingers
  const passed = new Set();
  let [lesson, editor, views, byRock, busy] = [await get("lesson"), null, null, false, false];
  const current = () => lesson.slides.find(({ id }) => id === editor.view.id) ?? editor.view;
  const field = labelField(name);

  /** One step at a time, so that a quick second key cannot name a slide that is not yet on show. */
  const step = (work) => async (...given) => {
    if (busy) return;
    busy = true;
    await work(...given).catch((error) => warn(error.message));
    busy = false;
  };

  async function showSlide(id) {
    const view = await get(`slides/${id}`);
    editor = new Editor(`slides/${id}`, view, () => {});
    views = viewer(view.images.map((image) => ({ ...image, explanation: null })), ({ file }) => file);
    fill(shown, views.element);
    draw();
  }

  function askNext() {
    if (lesson.order.every((id) => passed.has(id))) passed.clear();
    return showSlide(lesson.order.find((id) => !passed.has(id)) ?? editor?.view.id ?? lesson.slides[0].id);
  }

  async function name(label) {
    let saved = false;
    await step(async () => {
      if (!(saved = await editor.edit({ label }))) return;
      lesson = await get("lesson");
      await (label === null ? showSlide(editor.view.id) : askNext());
    })();
    return saved;
  }

  const choose = step(showSlide);
  const pass = step(() => (passed.add(editor.view.id), askNext()));
  const accept = () => (field.typed() || rockOf(current())) && field.save(field.typed() || rockOf(current()));

  function question(slide) {
    const rock = (label, index) =>
      button([label, index < NUMBER_KEYS && keyCap(`${index + 1}`)], () => field.save(label), { "aria-pressed": `${label === rockOf(slide)}` });
    return [
      html("div", { class: "choices" },
        html("h2", { title: slide.name }, slide.accepted ? `${slide.name}: ${slide.label}` : `What is ${slide.name}?`),
        slide.accepted && button("Remove the name", () => field.save(null)),
        button(["Skip", keyCap("→")], pass),
        !slide.accepted && slide.suggestion && button(["Accept the suggestion", keyCap("A")], accept, { class: "primary" })),
      html("div", { class: "choices rocks" }, field.offering([...rocks]), [...rocks].map(rock)),
    ];
  }

  function draw() {
    const named = lesson.slides.filter((slide) => slide.accepted);
    const used = new Set(named.map((slide) => slide.label));
    for (const label of [...rocks, ...used]) used.has(label) ? rocks.add(label) : rocks.delete(label);
    fill(head,
      html("h1", null, html("a", { href: "#" }, "Slides"), " › Teach"),
      html("span", null, html("b", null, `${named.length} of ${lesson.slides.length}`), " named"),
      html("span", { class: "muted name", title: HARD_TEST }, accuracy(lesson)),
      button("Save the model", step(() => saveModel().catch(() => {})), { class: lesson.tried > 0 && "primary", disabled: !lesson.tried }));
    fill(naming, question(current()));
    const tab = (words, wanted) => button(words, () => ((byRock = wanted), draw()), { "aria-pressed": `${byRock === wanted}` });
    fill(tabs, html("span", { class: "group" }, tab("By likeness", false), tab("By rock", true)), html("span", { class: "muted" }, "Click any slide to name it."));
    fill(sheet, groups(lesson.slides, byRock, editor.view.id, choose), html("p", { class: "note" }, `Images were grouped into slides ${lesson.grouping}.`));
    if (!rockOf(current())) requestAnimationFrame(field.focus);
  }

  await askNext();
  const byNumber = (index) => [index + 1, () => index < rocks.size && field.save([...rocks][index])];
  onKeys({
    ...Object.fromEntries(Array.from({ length: NUMBER_KEYS }, (_, index) => byNumber(index))),
    a: accept, l: field.focus, arrowright: pass, arrowup: () => views.step(-1), arrowdown: () => views.step(1),
  }, signal);
  return { element: html("div", { class: "teach" }, head, shown, naming, html("div", { class: "others" }, tabs, sheet)), draw };
}
