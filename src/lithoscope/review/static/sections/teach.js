// Teaching: the user names the slide that is asked about, and suggestions for the rest follow.

import { get, post } from "../api.js";
import { show } from "../dialog.js";
import { button, fill, html, keyCap, onKeys } from "../dom.js";
import { Editor } from "../editor.js";
import { recall, remember } from "../memory.js";
import { saving, warn } from "../status.js";
import { counted } from "../words.js";
import { labelField, once, renameRock, undoButton, undoLast } from "./naming.js";
import { viewer } from "./viewer.js";

const NUMBER_KEYS = 9;
const LEFT_OUT = "unknown";

const rockOf = (slide) => slide.given ?? slide.suggestion;

/** The rocks in the order of their keys. One that goes leaves a gap, so that no key changes under the user's fingers. */
class Keys {
  slots = recall("rock keys") ?? [];

  update(rocks) {
    this.rocks = rocks;
    for (const rock of rocks.filter((rock) => !this.slots.includes(rock))) {
      const gap = this.slots.length < NUMBER_KEYS ? -1 : this.slots.findIndex((held) => !rocks.includes(held));
      this.slots[gap < 0 ? this.slots.length : gap] = rock;
    }
    remember("rock keys", this.slots);
  }

  /** A rock that is renamed keeps its key. */
  follow(rocks) {
    const [gone, come] = [new Set(this.rocks).difference(new Set(rocks)), new Set(rocks).difference(new Set(this.rocks))];
    if (gone.size !== 1 || come.size !== 1) return;
    const [[old], [name]] = [gone, come];
    this.slots = this.slots.map((held) => (held === old ? name : held === name ? null : held));
  }

  rockAt = (index) => (this.rocks.includes(this.slots[index]) ? this.slots[index] : null);
}

function card(slide, current, choose) {
  const rock = slide.given
    ? html("b", { class: "rock" }, slide.given === LEFT_OUT ? "Left out" : [html("span", { class: "good" }, "✓ "), slide.given])
    : html("small", { class: "rock" }, slide.suggestion ? `${slide.suggestion}?` : "No name yet");
  return button(
    [html("img", { loading: "lazy", src: `/images/${slide.cover}/thumbnail`, alt: "" }), rock, html("small", null, slide.name)],
    () => choose(slide.id),
    { class: `slide-card ${slide.given ? "accepted" : "open"}`, "aria-pressed": `${slide.id === current}` });
}

/** All the slides, in groups: by likeness, or by the rock that is named or suggested. */
function groups(slides, byRock, current, choose) {
  const found = Map.groupBy(slides, (slide) => (byRock ? rockOf(slide) ?? "No name yet" : `Group ${slide.group + 1}`));
  return [...found.keys()].sort(new Intl.Collator([], { numeric: true }).compare).map((title) =>
    html("section", null,
      html("h4", null, title, html("span", { class: "muted" }, ` · ${counted(found.get(title).length, "slide")}`)),
      html("div", { class: "gallery" }, found.get(title).map((slide) => card(slide, current, choose)))));
}

function agreesToLose(question) {
  const { promise, resolve } = Promise.withResolvers();
  const dialog = show(
    html("h3", null, "Save without some rocks?"),
    html("p", null, question),
    html("div", { class: "choices" }, button("Cancel", () => dialog.close()), button("Save without them", () => dialog.close("yes"))));
  dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  return promise;
}

async function saveModel() {
  const { lost, question } = await get("promise");
  if (lost.length && !(await agreesToLose(question))) return;
  const { folder, notes } = await saving(() => post("model", { losing: lost }));
  const dialog = show(
    html("h3", null, "The model is saved"),
    notes.map((note) => html("p", null, note)),
    html("p", null, "To name slides with it, these too, give this folder to ", html("code", null, "lithoscope classify --model"), ":"),
    html("p", { class: "path" }, html("code", null, folder)),
    html("div", { class: "choices" }, button("Close", () => dialog.close())));
}

/** The line that says what the model would do. Fitting it takes a while, so naming goes on meanwhile. */
function promiseLine() {
  const element = html("p", { class: "promise" }, "Testing the model…");
  let [asking, stale] = [false, false];
  async function refresh() {
    stale = true;
    if (asking) return;
    element.ariaBusy = asking = true;
    while (stale) {
      stale = false;
      const words = await get("promise").then(({ promise }) => promise, (error) => error.message);
      if (!stale) element.textContent = words;
    }
    element.ariaBusy = asking = false;
  }
  return { element, refresh };
}

export async function open(signal) {
  const [head, shown, naming, tabs, sheet] = ["heading-bar", "shown", "naming", "layers", "sheet"].map((name) => html("div", { class: name }));
  const [keys, promise, passed] = [new Keys(), promiseLine(), new Set()];
  let [lesson, editor, views, byRock, busy] = [null, null, null, false, false];
  const current = () => lesson.slides.find(({ id }) => id === editor.view.id) ?? editor.view;

  /** One step at a time, so that a quick second key cannot name a slide that is not yet on show. */
  const step = (work) => async (...given) => {
    if (busy) return false;
    busy = true;
    const done = await work(...given).catch((error) => warn(error.message));
    busy = false;
    return done;
  };

  async function loadLesson(renaming) {
    lesson = await get("lesson");
    if (renaming) keys.follow(lesson.rocks);
    keys.update(lesson.rocks);
    promise.refresh();
  }

  async function showSlide(id) {
    const view = await get(`slides/${id}`);
    if (id !== editor?.view.id) field.clear();
    editor = new Editor(`slides/${id}`, view, () => {});
    views = viewer(view.images.map((image) => ({ ...image, explanation: null })), { caption: ({ file }) => file });
    fill(shown, views.element);
    draw();
  }

  function askNext() {
    if (lesson.order.every((id) => passed.has(id))) passed.clear();
    return showSlide(lesson.order.find((id) => !passed.has(id)) ?? editor?.view.id ?? lesson.slides[0].id);
  }

  const name = step(async (label) => {
    const old = current().given;
    if (!(await editor.edit({ label, leave_out: true }))) return false;
    await loadLesson(old?.toLowerCase() === label?.toLowerCase());
    await (label === null ? showSlide(editor.view.id) : askNext());
    return true;
  });
  const undo = step(async () => {
    if (!lesson.undoable) return;
    const id = await undoLast();
    await loadLesson(id === null);
    await showSlide(id ?? editor.view.id);
  });
  const field = labelField(name, undo);
  const choose = step(showSlide);
  const pass = step(() => (passed.add(editor.view.id), field.clear(), askNext()));
  const accept = () => (field.typed() || rockOf(current())) && field.save(field.typed() || rockOf(current()));
  const rename = () =>
    renameRock(lesson.rocks.find((rock) => rock === rockOf(current())) ?? "", lesson.rocks, async () => {
      await loadLesson(true);
      await showSlide(editor.view.id);
    });

  function question(slide) {
    const rockButton = (_, index) => {
      const rock = keys.rockAt(index);
      return rock && button([rock, index < NUMBER_KEYS && keyCap(`${index + 1}`)], once(() => field.save(rock)), { "aria-pressed": `${rock === rockOf(slide)}` });
    };
    return [
      html("div", { class: "choices" },
        html("h2", null, slide.given ? `${slide.name}: ${slide.given}` : `What is ${slide.name}?`),
        slide.given && button("Remove the name", once(() => field.save(null))),
        button(["Skip", keyCap("→")], once(pass)),
        !slide.given && slide.suggestion && button(["Accept the suggestion", keyCap("A")], once(accept), { class: "primary" })),
      html("div", { class: "choices rocks" }, field.offering(lesson.rocks), keys.slots.map(rockButton)),
    ];
  }

  function draw() {
    const named = lesson.slides.filter(({ given }) => given && given !== LEFT_OUT);
    fill(head,
      html("h1", null, html("a", { href: "#" }, "Slides"), " › Teach"),
      html("span", null, html("b", null, `${named.length} of ${lesson.slides.length}`), " named"),
      html("span", { class: "muted name" }, lesson.inherited > 0 && `and ${counted(lesson.inherited, "more slide")} from the model`),
      undoButton(lesson.undoable, undo),
      button("Rename or merge", rename, { disabled: !lesson.rocks.length }),
      button("Save the model", step(saveModel), { class: lesson.can_save && "primary", disabled: !lesson.can_save }));
    fill(naming, question(current()));
    const tab = (words, wanted) => button(words, () => ((byRock = wanted), draw()), { "aria-pressed": `${byRock === wanted}` });
    fill(tabs, html("span", { class: "group" }, tab("By likeness", false), tab("By rock", true)), html("span", { class: "muted" }, "Click any slide to name it."));
    fill(sheet, groups(lesson.slides, byRock, editor.view.id, choose), html("p", { class: "note" }, `Images were grouped into slides ${lesson.grouping}.`));
    if (!rockOf(current())) requestAnimationFrame(field.focus);
  }

  await loadLesson();
  await askNext();
  const byNumber = (index) => [index + 1, () => keys.rockAt(index) && field.save(keys.rockAt(index))];
  onKeys({
    ...Object.fromEntries(Array.from({ length: NUMBER_KEYS }, (_, index) => byNumber(index))),
    a: accept, l: field.focus, "ctrl+z": undo, arrowright: pass, arrowup: () => views.step(-1), arrowdown: () => views.step(1),
  }, signal);
  const others = html("div", { class: "others" }, promise.element, tabs, sheet);
  return { element: html("div", { class: "teach" }, head, shown, naming, others), draw };
}
