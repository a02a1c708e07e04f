// A slide's views, one large at a time, with the model's explanation of it.

import { button, fill, html, keyCap } from "../dom.js";
import { number } from "../words.js";

export const percent = (probability) => `${number(100 * probability)} %`;

/** Whether a guess is worth showing with its probability, which it is not at 0 %. */
export const isLikely = (probability) => probability >= 0.005;

const evidence = (label, named) =>
  named
    ? `Red regions speak for ${label}, and blue against.`
    : `The model gives no name. Red regions are the most like ${label}, the nearest of its rocks, and blue the least.`;

const LAYERS = {
  image: { name: "Image", caption: () => "Click the image for full resolution." },
  shap: { name: "Evidence", caption: evidence },
  routes: { name: "Attention", caption: () => "Attention was routed most to the bright regions." },
};

const guessOf = ({ answer: { guesses: [best], doubt } }) => (doubt ? "unknown" : `${percent(best.probability)} ${best.label}`);

/** `named` says whether the model gave the slide a name. */
export function viewer(images, { named, caption = guessOf }) {
  const [picture, bar, film] = ["picture", "layers", "film"].map((name) => html("div", { class: name }));
  let [index, layer, full] = [0, "image", false];
  const layers = () => Object.keys(LAYERS).filter((name) => name === "image" || images[index].explanation?.[name]);

  function zoom({ offsetX, offsetY, target }) {
    const [across, down] = [offsetX / target.clientWidth, offsetY / target.clientHeight];
    full = !full;
    draw();
    const onload = () => picture.scrollTo(
      across * picture.scrollWidth - picture.clientWidth / 2, down * picture.scrollHeight - picture.clientHeight / 2);
    picture.firstChild.addEventListener("load", onload);
  }

  function draw() {
    const { digest, file, explanation } = images[index];
    if (!layers().includes(layer)) layer = "image";
    const src = layer === "image" ? `/images/${digest}/${full ? "full" : "preview"}` : `/explanations/${digest}/${layer}`;
    const onerror = () => fill(picture, html("p", { class: "nothing" }, `${file} has moved or changed. Run lithoscope classify on it again.`));
    picture.classList.toggle("full", full);
    fill(picture, html("img", { src, alt: file, onclick: zoom, onerror }));
    fill(bar,
      explanation && html("span", { class: "group" }, layers().map((name) =>
        button([LAYERS[name].name, name === "shap" && keyCap("E")], () => ((layer = name), draw()), { "aria-pressed": `${name === layer}` }))),
      html("b", null, file),
      html("span", { class: "muted" }, LAYERS[layer].caption(explanation?.label, named)));
    fill(film, images.map((image, place) =>
      button([
        html("img", { loading: "lazy", src: `/images/${image.digest}/thumbnail`, alt: image.file }),
        html("small", null, caption(image)),
      ], () => ((index = place), draw()), { "aria-pressed": `${place === index}`, title: image.file })));
  }

  film.hidden = images.length === 1;
  draw();
  return {
    element: html("section", { class: "viewer" }, bar, picture, film),
    step: (by) => ((index = (index + by + images.length) % images.length), draw()),
    nextLayer: () => ((layer = layers()[layers().indexOf(layer) + 1] ?? "image"), draw()),
  };
}
