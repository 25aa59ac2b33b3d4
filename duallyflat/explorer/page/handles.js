// The rings that can be dragged, by pointer or by arrow keys. Positions are in the picture's own units.
import { byId, element } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 2, LONG_STEP = 10, PAUSE = 600;
const rings = new Map();
let picture;

// `actions` has drag(spot, x, y) and release().
export function setHandles(handles, actions) {
  for (const [spot, ring] of rings) {
    if (spot in handles) continue;
    ring.remove();
    rings.delete(spot);
  }
  for (const [spot, keys] of Object.entries(handles)) {
    if (!rings.has(spot)) rings.set(spot, byId("handles").appendChild(newRing(spot, actions)));
    const [panel, mark] = spot.split("/");
    rings.get(spot).title = keys.join(" and ");
    rings.get(spot).ariaLabel = `${mark} in ${panel}: arrow keys change ${keys.join(" and ")}`;
  }
  byId("hint").hidden = !rings.size;
  if (picture) placeHandles(picture);
}

export function placeHandles(shown) {
  picture = shown;
  for (const [spot, ring] of rings) {
    const at = picture.spots[spot];
    ring.hidden = !at && ring !== document.activeElement;
    if (!at) continue;
    ring.style.left = `${(100 * at[0]) / picture.size[0]}%`;
    ring.style.top = `${(100 * at[1]) / picture.size[1]}%`;
  }
}

function pointer(event) {
  const box = byId("panels").getBoundingClientRect(), scale = picture.size[0] / box.width;
  return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
}

// Rings may overlap, so a press takes the point that is nearest.
function nearest([x, y]) {
  const distance = (spot) => Math.hypot(picture.spots[spot][0] - x, picture.spots[spot][1] - y);
  return [...rings.keys()].filter((spot) => spot in picture.spots).sort((a, b) => distance(a) - distance(b))[0];
}

function newRing(spot, actions) {
  const ring = element("button", { className: "handle" });
  ring.dataset.spot = spot;
  let held, offset, target, pause;

  function release() {
    clearTimeout(pause);
    if (target) actions.release();
    held = target = null;
  }
  ring.onpointerdown = (event) => {
    if (event.button) return;
    release();
    held = nearest(pointer(event));
    offset = pointer(event).map((each, axis) => picture.spots[held][axis] - each);
    ring.setPointerCapture(event.pointerId);
  };
  ring.onpointermove = (event) => {
    if (!held) return;
    target = pointer(event).map((each, axis) => each + offset[axis]);
    actions.drag(held, ...target);
  };
  ring.onlostpointercapture = release;
  ring.onkeydown = (event) => {
    const from = target ?? picture.spots[spot];
    if (!ARROWS[event.key] || !from || held) return;
    event.preventDefault();
    target = from.map((each, axis) => each + ARROWS[event.key][axis] * (event.shiftKey ? LONG_STEP : STEP));
    actions.drag(spot, ...target);
    clearTimeout(pause);
    pause = setTimeout(release, PAUSE);
  };
  ring.onblur = () => held || release();
  return ring;
}
