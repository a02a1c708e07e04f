// The page on which one slide's points are named.

import { get } from "../api.js";
import { ask } from "../dialog.js";
import { button, fill, follow, html, keyCap, onKeys } from "../dom.js";
import { inQueue, placeInQueue } from "../queue.js";
import { number } from "../words.js";
import { Pane, photo } from "./panes.js";
import { Points } from "./points.js";
import { results, swatch } from "./results.js";
import { loadSlides } from "./slides.js";

const ZOOM_STEP = 1.5;
const LETTERS = "abcdefghijklmnopqrstuvwxyz1234567890";
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** Each constituent takes the first letter of its name that is still free, or else a digit. */
function withKeys(constituents) {
  const free = new Set(LETTERS);
  return constituents.map((each) => ({ ...each, key: [...each.name.toLowerCase(), ...LETTERS.slice(26), ...LETTERS].find((key) => free.delete(key)) }));
}

export async function open(id, signal) {
  const points = new Points(`counts/${id}`, await get(`counts/${id}`), draw);
  if (!inQueue(id)) await loadSlides();
  const queue = placeInQueue(id, "#");
  const [left, right, whole] = [new Pane(), new Pane(), new Pane()];
  const [head, keys, told, tools, side] = [["div", "heading-bar"], ["div", "keys"], ["p", "told"], ["div", "tools"], ["aside", "results"]]
    .map(([tag, name]) => html(tag, { class: name }));
  const element = html("div", { class: "counting" },
    head, html("div", { class: "panes" }, left.element, right.element), html("div", { class: "desk" }, whole.element, html("div", null, keys, told, tools)), side);

  const nextOpen = (from) => points.all.findIndex(({ label }, index) => index >= from && !label);
  let at = Math.max(0, nextOpen(0));
  let zoom = 3; // the field's shorter side, over what a pane shows
  let otherView = 0;
  let answered = null; // what the user and the model made of the last point
  let asked = false;
  let showPores = false;
  let bar = null; // while the scale is being set, the ends that have been clicked
  let ruler = null;
  let shown = false; // whether the point can be seen yet
  const drawn = new Map();

  function go(index) {
    if (points.view.points[index]) [at, asked, ruler] = [index, false, null];
    draw();
  }

  function name(label) {
    if (bar || !shown) return;
    answered = { at, label, suggested: points.estimate?.suggested[at] };
    points.set(at, { label });
    go(nextOpen(at) < 0 ? nextOpen(0) : nextOpen(at));
  }

  const replay = (step) => () => ((answered = null), go(step()));
  const change = (act) => () => (act(), draw());
  const zoomBy = (factor) => change(() => (zoom = Math.min(40, Math.max(0.5, zoom * factor))));
  const suggest = change(() => (asked = !asked));

  function addConstituent() {
    const { constituents, groups } = points.view;
    ask({
      title: "Add a constituent",
      note: "Or type the name of one of your own, to change its group. Granite fragments are L to Garzanti, and F to Folk.",
      fields: [{ label: "Name", value: "", words: constituents.map((each) => each.name) }, { label: "Group", value: "", words: groups }],
      submit(name, group) {
        if (!group.trim()) throw new Error(`Give a group: ${groups.join(", ")}.`);
        return points.editor.submit({ type: "SetConstituent", name, group });
      },
    });
  }

  function clickBar(place) {
    if (bar.push(place) === 2) {
      const action = { type: "SetScale", field: points.all[at].field, bar_px: distance(...bar) };
      bar = null;
      ask({
        title: "How long is the scale bar?",
        note: "Such as 200 um, or 0.5 mm. It applies to this field. Leave it empty to drop a scale that you clicked.",
        fields: [{ label: "Length", value: "" }],
        submit: (length) => points.editor.submit({ ...action, length }),
      });
    }
    draw();
  }

  function press(pane, event) {
    if (event.button || !pane.view.shift) return;
    const [start, measured] = [pane.inField(event), at];
    if (bar) return clickBar(start);
    follow(event, {
      move: (moved) => ((ruler = [start, pane.inField(moved)]), draw()),
      end: (ended, dragged) => (dragged && points.set(measured, { grain_px: distance(start, pane.inField(ended)) }), draw()),
      cancel: change(() => (ruler = null)),
    });
  }

  function pick(event) {
    const [all, place] = [points.all, whole.inField(event)];
    const named = [...all.keys()].filter((index) => all[index].label && all[index].field === all[at].field);
    go(named.sort((a, b) => distance(all[a].place, place) - distance(all[b].place, place))[0]);
  }

  function drawPanes(all, colours) {
    const { field: index, place } = all[at];
    const field = points.view.fields[index];
    const [first, ...others] = field.views;
    shown = true;
    right.element.hidden = others.length === 0;
    for (const [pane, view] of [[left, first], [right, others[otherView % others.length]]]) {
      if (!view) continue;
      const near = view.shift && !bar;
      const kind = showPores && view === first && field.resin != null ? "pores" : "full";
      pane.view = view;
      pane.caption.textContent = [view.light, view.file, !view.shift && "not aligned"].filter(Boolean).join(" · ");
      shown = pane.show(photo(view, kind, draw), field, view, place, near && Math.min(...first.size_px) / zoom) && shown;
      if (near) pane.crosshair(place);
      if (near && ruler) pane.line(...ruler);
      if (view.shift) bar?.forEach((end) => pane.crosshair(end, 14));
    }
    whole.show(photo(first, showPores && field.resin != null ? "pores" : "thumbnail", draw), field, first);
    for (const point of all) if (point.label && point.field === index) whole.dot(point.place, colours[point.label]);
    whole.crosshair(place, 14);
    for (const coming of all.slice(at + 1, at + 4)) points.view.fields[coming.field].views.forEach((view) => photo(view, "full", draw));
  }

  function whatIsTold({ label, grain_px }, scale) {
    if (!shown) return "Loading the photos…";
    if (bar) return "Click each end of the scale bar. Escape stops.";
    const suggested = points.estimate?.suggested[at];
    const size = grain_px && (scale ? `${number(grain_px * scale.um_per_px)} µm` : `${number(grain_px)} pixels`);
    const view = (guess, said) => (!guess ? "" : guess === said ? " The model agrees." : ` The model would say ${guess}.`);
    const grain = size ? ` Its grain is ${size} across.` : "";
    if (label) return `You named this point ${label}.${view(suggested, label)}${grain}`;
    if (asked) return (suggested ? `The model suggests ${suggested}.` : "The model has too few points to suggest anything.") + grain;
    if (grain || !answered) return grain || "What lies under the crosshair? Press its key.";
    return `Point ${answered.at + 1} was ${answered.label}.${view(answered.suggested, answered.label)}`;
  }

  /** Buttons are made again only when they change, or a click could fall between two drawings. */
  function fillOnChange(part, state, content) {
    if (drawn.get(part) !== JSON.stringify(state)) fill(part, content());
    drawn.set(part, JSON.stringify(state));
  }

  function draw() {
    if (signal.aborted) return;
    const { all, view } = points;
    const field = view.fields[all[at].field];
    const colours = Object.fromEntries(view.constituents.map((each) => [each.name, each.colour]));
    const where = `Point ${at + 1}${view.fields.length > 1 ? `, in field ${all[at].field + 1}` : ""} · ${all.filter((point) => point.label).length} named`;
    const toggle = (label, act, on, more) => button(label, act, { "aria-pressed": `${on}`, ...more });
    drawPanes(all, colours);
    told.textContent = whatIsTold(all[at], field.scale);
    fillOnChange(head, where, () => [
      html("h1", null, html("a", { href: "#" }, "Slides"), ` › ${view.name}`), html("span", { class: "where" }, where), queue.stepper()]);
    fillOnChange(keys, [view.constituents, all[at].label], () => [
      withKeys(view.constituents).map(({ name: label, group, colour, key }) =>
        toggle([swatch(colour), label, key && keyCap(key.toUpperCase())], () => name(label), label === all[at].label, { title: `Group: ${group || "none yet"}` })),
      button("Add…", addConstituent)]);
    fillOnChange(tools, [field, asked, showPores, !bar], () => [
      button(["Back", keyCap("←")], () => go(at - 1)),
      button(["On", keyCap("→")], () => go(at + 1)),
      button(["Undo", keyCap("Ctrl+Z")], replay(points.undo)),
      button("−", zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("+", zoomBy(ZOOM_STEP), { "aria-label": "Zoom in" }),
      toggle(["Suggest", keyCap("?")], suggest, asked),
      field.resin != null && toggle("Pores", change(() => (showPores = !showPores)), showPores),
      field.views.length > 2 && button(["Next view", keyCap("↓")], change(() => (otherView += 1))),
      toggle(field.scale ? `${field.scale.um_per_px.toPrecision(3)} µm a pixel` : "Set the scale", change(() => (bar = bar ? null : [])), !!bar,
        { title: field.scale && `From ${field.scale.source}` })]);
    if (points.estimate) fill(side, results(points.estimate, colours, all.filter((point) => point.grain_px).length));
  }

  const byKey = (key) => () => {
    const constituent = withKeys(points.view.constituents).find((each) => each.key === key);
    if (constituent) name(constituent.name);
  };
  const unname = change(() => points.set(at, { label: "", grain_px: null }));
  onKeys({
    ...Object.fromEntries([...LETTERS].map((key) => [key, byKey(key)])),
    arrowleft: () => go(at - 1), arrowright: () => go(at + 1), arrowdown: change(() => (otherView += 1)),
    "ctrl+z": replay(points.undo), "ctrl+shift+z": replay(points.redo), "ctrl+y": replay(points.redo),
    "+": zoomBy(ZOOM_STEP), "=": zoomBy(ZOOM_STEP), "-": zoomBy(1 / ZOOM_STEP),
    "?": suggest, delete: unname, backspace: unname, escape: change(() => (bar = null)),
  }, signal);
  for (const pane of [left, right]) pane.canvas.addEventListener("pointerdown", (event) => press(pane, event));
  whole.canvas.addEventListener("click", pick);
  points.refresh();
  return { element, draw };
}
