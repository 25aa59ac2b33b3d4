// Holds the state, asks for its picture, and shows the reply.
import { addressOf, readAddress } from "./address.js";
import { blameControl, fillControls, setControls } from "./controls.js";
import { byId, worded } from "./dom.js";
import { offerExports } from "./export.js";
import { placeHandles, setHandles } from "./handles.js";
import { ask } from "./requests.js";
import { showPicture } from "./picture.js";

const catalog = await (await fetch("catalog")).json();
const topics = catalog.topics, main = document.querySelector("main");
const warning = byId("error");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

let state; // what is wanted: topic, params and options
let shown; // the reply that is on screen
let gesture = null; // a drag or a slide under way, with the parameters that it began from
let gestures = 0, idleTimer, slowTimer;
let reloaded = false; // whether the user's file has changed since the last picture

function options() {
  const usual = Object.fromEntries(Object.entries(catalog.options).map(([key, names]) => [key, names[0]]));
  return { ...usual, theme: prefersDark.matches ? "dark" : "light", ...state.options };
}

function room() {
  const pixels = byId("stage").clientWidth;
  return Math.round(pixels / Math.min(2.6, Math.max(1.8, pixels / 410))); // in the figure's points
}

const query = ({ topic, params }) => ({ topic, params, room: room(), ...options() });

function request(asked, then, patience) {
  clearTimeout(idleTimer);
  main.ariaBusy = "true";
  byId("stage").ariaBusy = "true";
  slowTimer ??= setTimeout(() => main.classList.add("waiting"), 350);
  const received = (reply, isLatest) => {
    if (asked.topic !== state.topic) return;
    clearTimeout(slowTimer);
    slowTimer = isLatest ? null : setTimeout(() => main.classList.add("waiting"), 350);
    main.classList.remove("waiting");
    byId("stage").ariaBusy = String(!isLatest);
    if (!reply.error) show(reply, isLatest);
    if (isLatest) then(reply);
  };
  ask("picture", asked, received, patience);
}

function refresh(changed = "", patience = undefined) {
  gesture = null;
  for (const [key, name] of Object.entries(options())) if (key !== "theme") byId(key).value = name;
  document.documentElement.dataset.theme = options().theme;
  request({ ...query(state), changed, reloaded }, (reply) => (reply.error ? refused(reply.error) : settle()), patience);
}

// With nothing more to draw, there is time to note the address and to find what can be dragged.
function settle() {
  state.params = shown.params;
  reloaded = false;
  idleTimer = setTimeout(() => {
    history.replaceState(null, "", addressOf(state, catalog));
    ask("handles", query(shown), ({ handles }, isLatest) => {
      if (!isLatest) return;
      setHandles(handles ?? {}, actions);
      main.ariaBusy = "false";
    });
  }, 60);
}

function refused(error) {
  if (shown?.topic === state.topic) {
    complain(error);
    main.ariaBusy = "false";
    return;
  }
  // A bad address has no last picture to keep, so it gets the default one.
  if (!topics.includes(state.topic)) state = { ...state, topic: topics[0], params: {} };
  request(query({ ...state, params: {} }), (reply) => {
    complain(reply.error ?? error);
    if (reply.error) main.ariaBusy = "false";
    else settle();
  });
}

function complain(error) {
  Object.assign(warning, { textContent: error, hidden: false });
  blameControl(error);
  // It goes where the user is looking: by the field in use, or else under the picture.
  const control = document.activeElement.closest(".control");
  if (control) control.querySelector(".sliders").before(warning);
  else byId("footer").after(warning);
}

function show(reply, isLatest) {
  if (reply.topic !== shown?.topic) {
    setHandles({}, actions);
    byId("topic").value = reply.topic;
    document.title = `${reply.topic} · duallyflat`;
  }
  shown = reply;
  warning.hidden = true;
  showPicture(reply);
  placeHandles(reply);
  if (reply.message) byId("message").replaceChildren(...worded(reply.message));
  if (reply.fields) setControls(reply, actions);
  if (isLatest || gesture) fillControls(reply);
}

function move(how) {
  const mine = gesture;
  mine.isMoving = true;
  const then = (reply) => {
    if (reply.unfinished) return move(how);
    mine.isMoving = false;
    state.params = shown.params;
    if (mine.isReleased) refresh();
    else if (reply.error) complain(reply.error);
  };
  request({ ...mine.query, ...how }, then, 4000); // a moving pointer should not cancel every picture
}

function begin() {
  if (!gesture || gesture.isReleased) gesture = { id: ++gestures, query: query(shown) };
}

const actions = {
  edit(key, text) {
    state.params = { ...state.params, [key]: text };
    refresh(key);
  },
  drag(spot, x, y) {
    begin();
    move({ drag: { gesture: gesture.id, spot, x, y } });
  },
  slide({ key, place, column, step }, value) {
    begin();
    move({ slide: { key, place, column, step, value } });
  },
  release() {
    if (gesture?.isMoving) gesture.isReleased = true;
    else if (gesture) refresh();
  },
};

function visit(address) {
  state = readAddress(address, catalog);
  refresh("", 150);
}

// The same picture with other options, or for another width. Refused parameters are dropped first.
function redraw() {
  if (!warning.hidden && shown?.topic === state.topic) state.params = shown.params;
  refresh();
}

function choose(key, name) {
  state.options[key] = name;
  redraw();
}

function go(topic) {
  location.hash = addressOf({ topic, params: {}, options: state.options }, catalog);
}

// The server counts the times that the user's files have been saved.
async function watch(seen) {
  const version = await fetch("version").then((response) => response.json(), () => seen);
  if (version !== seen) {
    reloaded = true;
    refresh("", 0);
  }
  setTimeout(watch, 400, version);
}

byId("previous").hidden = byId("next").hidden = topics.length < 2;
for (const [label, names] of Object.entries(catalog.subjects)) {
  const group = Object.assign(document.createElement("optgroup"), { label });
  group.append(...names.map((name) => new Option(name)));
  byId("topic").append(group);
}
byId("topic").onchange = () => go(byId("topic").value);
byId("previous").onclick = () => go(topics.at(topics.indexOf(state.topic) - 1));
byId("next").onclick = () => go(topics[(topics.indexOf(state.topic) + 1) % topics.length]);
byId("theme").onclick = () => choose("theme", options().theme === "dark" ? "light" : "dark");
byId("reset").onclick = () => {
  state.params = {};
  refresh();
};
for (const key of ["venue", "width", "format"]) {
  byId(key).append(...catalog.options[key].map((name) => new Option(name)));
  byId(key).onchange = () => choose(key, byId(key).value);
}
offerExports(() => query(shown ?? state), complain);
prefersDark.onchange = redraw;
addEventListener("resize", () => shown && room() !== shown.size[0] && redraw());
// By now `location` may have been overwritten with the last state, so the event's address counts.
addEventListener("hashchange", (event) => visit(event.newURL));
visit(location.href);
if (catalog.watches) watch(await (await fetch("version")).json());
