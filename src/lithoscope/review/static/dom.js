// Building elements. Strings always become text, so users' names can never be markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. Lists are flattened; false and null are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (label, onclick, attributes) =>
  html("button", { type: "button", onclick, ...attributes }, label);

export const keyCap = (key) => html("kbd", { "aria-hidden": "true" }, key);

/** Follow a press until it ends: `move(event)` once it is a drag, then `end(event, dragged)` or `cancel()`. */
export function follow(press, { move, end, cancel }) {
  const over = new AbortController();
  const on = (type, handle) => addEventListener(type, handle, { signal: over.signal });
  let dragged = false;
  press.preventDefault();
  document.activeElement.blur();
  on("pointermove", (event) => {
    dragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 4;
    if (dragged) move(event);
  });
  on("pointerup", (event) => (over.abort(), end(event, dragged)));
  on("pointercancel", () => (over.abort(), cancel()));
}

/** Run `keys[name]`, where a name is like "b", "arrowleft", "shift+space" or "ctrl+shift+z", unless the user is typing. */
export function onKeys(keys, signal) {
  const handle = (event) => {
    if (event.altKey || event.target.closest("input, select, dialog")) return;
    // On a keyboard without Latin letters, a key's place stands for its letter.
    const key = /^[^\0-\x7f]$/.test(event.key) ? event.code.replace("Key", "") : event.key;
    const held = event.ctrlKey || event.metaKey ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
    const name = event.code === "Space" ? "space" : key.toLowerCase();
    const action = (!held && event.shiftKey && keys[`shift+${name}`]) || keys[held + name];
    if (!action) return;
    event.preventDefault();
    // A held key must not accept tray after tray.
    if (!event.repeat || held || event.key.startsWith("Arrow")) action();
  };
  addEventListener("keydown", handle, { signal });
}
