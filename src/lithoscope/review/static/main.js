// Shows the view that the address names: `#` or `#list/NAME` for the overview, `#item/ID` for a tray or a slide,
// `#runs/NAME` and `#domains/NAME` for a hole's sheets, and `#places` for the boxes that have no depths. A log that has such boxes opens there.

import { job } from "./api.js";
import { fill, html } from "./dom.js";
import { warn, watchResults } from "./status.js";

const VIEWS = {
  log: { list: "./log/hole.js", item: "./log/tray.js", places: "./log/places.js", runs: "./log/runs.js", domains: "./log/domains.js" },
  sections: { list: "./sections/slides.js", item: "./sections/slide.js" },
  count: { list: "./count/slides.js", item: "./count/slide.js" },
};
let shown = new AbortController();

async function route() {
  shown.abort();
  const { signal } = (shown = new AbortController());
  const [view, name] = location.hash.slice(1).split("/");
  const main = document.querySelector("main");
  main.inert = true;
  try {
    const { open } = await import(VIEWS[job.kind][view] ?? VIEWS[job.kind].list);
    const page = await open(name && decodeURIComponent(name), signal);
    if (signal.aborted) return;
    fill(main, page.element);
    page.draw();
    addEventListener("resize", page.draw, { signal });
  } catch (error) {
    if (signal.aborted) return;
    fill(main, html("p", { class: "nothing" }, html("a", { href: "#" }, "Back to the overview")));
    warn(error.message);
  }
  main.inert = false;
}

const who = document.querySelector("#who");
const remembered = `${job.checking ? "checker" : "reviewer"} for ${job.who}`;
if (job.checking) document.querySelector("#role").textContent = "Checker";
who.value = localStorage.getItem(remembered) || job.who;
who.addEventListener("change", () => (localStorage.setItem(remembered, who.value), who.blur()));
document.querySelector("#folder").textContent = job.folder;
document.title = `${job.folder} · Lithoscope review`;
if (job.unplaced && !job.checking && !location.href.includes("#")) history.replaceState(null, "", "#places");
addEventListener("hashchange", route);
route();
watchResults();
