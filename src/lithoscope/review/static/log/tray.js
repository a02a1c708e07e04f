// The page on which one tray is corrected.

import { get } from "../api.js";
import { fill, html, onKeys } from "../dom.js";
import { Editor } from "../editor.js";
import { inQueue, placeInQueue } from "../queue.js";
import { heading, showKeys, toolbar } from "./bars.js";
import { addressOfHole, loadHole } from "./hole.js";
import { panel } from "./panel.js";
import { Photo } from "./photo.js";
import { Strips } from "./strips.js";
import { TOOLS } from "./tools.js";
import { Zoom } from "./zoom.js";

const ROW_HINT = "Drag along the middle of a row of core, from its top to its base, to add it. Drag a row or its handles to move it.";

export async function open(id, signal) {
  const opened = await get(`trays/${id}`);
  if (!inQueue(id)) await loadHole(opened.hole);
  const place = placeInQueue(id, addressOfHole(opened.hole));
  const editor = new Editor(`trays/${id}`, opened, draw);
  const [strips, photo] = [new Strips(editor), new Photo(editor)];
  const [head, tools, hint] = ["heading-bar", "toolbar", "hint"].map((name) => html("div", { class: name }));
  const stage = html("div", { class: "stage" }, strips.element, photo.element);
  const side = html("aside");
  let plain = false;
  let large = opened.tray.rows.length === 0;
  const zoom = new Zoom(stage, () => (large ? photo : strips), draw);

  function draw() {
    place.setAccepted(editor.view.accepted);
    if (signal.aborted) return;
    stage.classList.toggle("plain", plain);
    stage.classList.toggle("large", large);
    stage.classList.toggle("zoomed", zoom.level > 1);
    fill(head, heading(editor, place, accept));
    fill(tools, toolbar({ editor, strips, zoom, pick, plain, large, toggleOverlays, togglePhoto }));
    fill(side, panel(editor, opened));
    fill(hint, large || !editor.view.tray.rows.length ? ROW_HINT : strips.tool.hint);
    if (!large) strips.draw(zoom.level);
    if (large || zoom.level === 1) photo.draw(zoom.level);
  }

  /** Use a tool at once where there is something to use it on; otherwise make it the tool for clicks. */
  function pick(tool, spot) {
    if (strips.use(tool, spot)) return;
    strips.tool = tool;
    large ? togglePhoto() : draw();
  }

  async function accept() {
    await editor.edit((view) => !view.accepted && { type: "Accept", accepted: true });
    if (editor.view.accepted && !signal.aborted) place.nextOpen();
  }

  function toggleOverlays() {
    plain = !plain;
    draw();
  }

  function togglePhoto() {
    large = !large;
    zoom.level = 1;
    draw();
  }

  const undo = () => editor.edit((view) => view.can_undo && { type: "Undo" });
  const redo = () => editor.edit((view) => view.can_redo && { type: "Redo" });
  const erase = () => strips.use(TOOLS.x, strips.hovered);
  onKeys({
    ...Object.fromEntries(Object.values(TOOLS).map((tool) => [tool.key, () => pick(tool, strips.hovered)])),
    delete: erase, backspace: erase, escape: () => pick(TOOLS.b),
    a: accept, arrowleft: place.previous, arrowright: place.next,
    "ctrl+z": undo, "ctrl+y": redo, "ctrl+shift+z": redo,
    h: toggleOverlays, p: togglePhoto, z: zoom.toggle, "+": zoom.in, "=": zoom.in, "-": zoom.out, "?": showKeys,
  }, signal);
  return { element: html("div", { class: "tray" }, head, tools, stage, side, hint), draw };
}
