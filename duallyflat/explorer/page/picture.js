// Puts a reply's picture and numbers on the page, and touches only what has changed: painting is the main cost.
import { byId, element, worded } from "./dom.js";

let pictures = 0;

export function showPicture({ size, panels, footer, caption, snippets, values, meanings }) {
  paint(byId("panels"), size[0], panels);
  byId("stage").dataset.pictures = ++pictures; // for timing
  paint(byId("footer"), size[0], footer);
  byId("caption").classList.toggle("stale", !caption); // none comes during a drag
  if (caption) byId("caption").replaceChildren(...worded(caption));
  for (const [id, text] of Object.entries(snippets)) write(byId(id), text);

  const list = byId("values"), readouts = Object.entries(values);
  if (list.children.length !== readouts.length) {
    list.replaceChildren(...readouts.map(() => element("div", {}, element("dt"), element("dd"), element("dd", { className: "meaning" }))));
  }
  readouts.forEach(([name, text], index) => {
    const card = list.children[index];
    card.classList.toggle("long", text.includes(","));
    write(card.firstChild, name);
    write(card.children[1], text);
    if (meanings) card.lastChild.replaceChildren(...worded(meanings[name])); // none come during a drag
  });
}

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function paint(svg, width, { height, elements }) {
  const box = `0 ${-height} ${width} ${height}`, group = svg.firstElementChild, wanted = new Set(elements);
  svg.toggleAttribute("hidden", !height);
  if (svg.getAttribute("viewBox") !== box) svg.setAttribute("viewBox", box);
  for (const old of [...group.children]) if (!wanted.has(old.source)) old.remove();
  elements.forEach((source, index) => {
    const there = group.children[index];
    if (there?.source === source) return;
    if (there) there.insertAdjacentHTML("beforebegin", source);
    else group.insertAdjacentHTML("beforeend", source);
    group.children[index].source = source;
  });
  while (group.children.length > elements.length) group.lastElementChild.remove();
}
