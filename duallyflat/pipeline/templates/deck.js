// The controls: keys, clicks and touch, the words on show, and the place in the address.
const steps = [...document.querySelectorAll("script.step")].map((each) => JSON.parse(each.textContent));
const [canvas, message, notes, chapters, help] = ["screen", "message", "notes", "chapters", "help"].map((id) =>
  document.getElementById(id),
);
const presenter = new Presenter();
const player = new Player(canvas, steps, refresh, () =>
  say("This browser would not play the clip, so here is its last frame."),
);

// While the screen is blank, a step only brings it back.
const stepping = (move) => () => {
  say("");
  if (document.body.dataset.blank) blank();
  else move();
};
const actions = {
  forward: stepping(() => player.forward()),
  back: stepping(() => player.back()),
  first: stepping(() => player.rest(0)),
  last: stepping(() => player.rest(steps.length - 1)),
  again: stepping(() => player.play(player.index)),
  black: () => blank("black"),
  white: () => blank("white"),
  unblank: () => blank(),
  notes: () => (notes.hidden = !notes.hidden),
  chapters() {
    toggle(chapters);
    chapters.querySelector("[aria-current=true]").focus();
  },
  help: () => toggle(help),
  presenter: () => (presenter.open(wire) ? refresh() : say("Allow pop-ups to open the presenter window.")),
  fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : actions.start()),
  start: () =>
    document.documentElement.requestFullscreen?.().catch(() => say("For full screen, press F in this window.")),
};
const KEYS = {
  forward: ["ArrowRight", "ArrowDown", "PageDown", " ", "Enter"],
  back: ["ArrowLeft", "ArrowUp", "PageUp", "Backspace"],
  first: ["Home"],
  last: ["End"],
  again: ["r"],
  black: ["b", "."],
  white: ["w", ","],
  unblank: ["Escape"],
  notes: ["n"],
  chapters: ["c"],
  help: ["?", "h"],
  presenter: ["s"],
  fullScreen: ["f"],
  start: ["F5"], // what a clicker sends to start the show
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  let name = Object.keys(KEYS).find((each) => KEYS[each].includes(key));
  if (key === " " && event.shiftKey) name = "back";
  if (event.target.closest?.("button") && [" ", "Enter"].includes(key)) return;
  const dialog = event.target.ownerDocument.querySelector("dialog[open]");
  if (dialog === chapters && ["ArrowUp", "ArrowDown"].includes(key)) {
    const row = event.target.closest("li");
    (key === "ArrowUp" ? row?.previousElementSibling : row?.nextElementSibling)?.firstChild.focus();
  } else if (name) {
    if (dialog?.id !== name) dialog?.close();
    if (!event.repeat || ["forward", "back"].includes(name)) actions[name]();
  } else return;
  event.preventDefault();
}

function wire(page) {
  page.addEventListener("keydown", onKey);
  page.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    // Left in focus after a click, it would take the space bar for itself.
    if (event.detail) button?.blur();
    actions[button?.dataset.action]?.();
  });
}

function refresh() {
  const { index } = player;
  const [step, next] = [steps[index], steps[index + 1]];
  const heading = step.out_of > 1 ? `${step.chapter} (${step.place}/${step.out_of})` : step.chapter;
  const words = {
    ...step,
    heading,
    count: `${index + 1} / ${steps.length}`,
    next: next ? `Next: ${(next.place > 1 && next.caption) || next.chapter}` : "This is the last beat.",
    state: document.body.dataset.blank ? "Screen is blank" : player.isPlaying ? "Playing" : "",
  };
  for (const page of [document, presenter.page]) {
    for (const slot of page?.querySelectorAll("[data-show]") ?? []) {
      if (slot.textContent !== words[slot.dataset.show]) slot.textContent = words[slot.dataset.show];
    }
  }
  for (const button of chapters.querySelectorAll("button")) {
    button.setAttribute("aria-current", Number(button.dataset.step) === index + 2 - step.place);
  }
  canvas.setAttribute("aria-label", step.caption || heading);
  canvas.setAttribute("aria-busy", player.isPlaying);
  presenter.showPosters(index, Boolean(next));
  // Browsers refuse a page that changes its address many times a second.
  later("address", 100, () => history.replaceState(null, "", `#${index + 1}`));
}

function followAddress() {
  const number = parseInt(location.hash.slice(1), 10) || 1;
  player.rest(Math.min(Math.max(number, 1), steps.length) - 1);
}

function blank(colour) {
  if (colour && !document.body.dataset.blank) document.body.dataset.blank = colour;
  else delete document.body.dataset.blank;
  refresh();
}

function toggle(dialog) {
  if (dialog.open) dialog.close();
  else dialog.showModal();
}

function say(text) {
  message.textContent = text;
  later("message", 4000, () => (message.textContent = ""));
}

function showControls() {
  document.body.classList.remove("idle");
  later("controls", 2500, () => document.body.classList.add("idle"));
}

// A call replaces any of the same name that is still waiting.
const waiting = {};
function later(name, milliseconds, call) {
  clearTimeout(waiting[name]);
  waiting[name] = setTimeout(call, milliseconds);
}

function listChapters() {
  for (const [index, step] of steps.entries()) {
    if (step.place > 1) continue;
    const button = Object.assign(document.createElement("button"), { textContent: step.chapter });
    button.dataset.step = index + 1;
    button.onclick = () => {
      chapters.close();
      blank();
      player.play(index);
    };
    chapters.querySelector("ol").appendChild(document.createElement("li")).append(button);
  }
}

function followPointer() {
  const SWIPE = 40; // pixels
  let start;
  canvas.onpointerdown = (event) => (start = event.isPrimary && event.button === 0 ? event : undefined);
  canvas.onpointerup = (event) => {
    if (!start) return;
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    start = undefined;
    if (Math.abs(down) > Math.max(SWIPE, Math.abs(across))) return;
    const isBack = Math.abs(across) > SWIPE ? across > 0 : event.offsetX < canvas.clientWidth / 5;
    actions[isBack ? "back" : "forward"]();
  };
  addEventListener("pointermove", showControls);
  for (const dialog of [chapters, help]) dialog.onclick = (event) => event.target === dialog && dialog.close();
}

message.textContent = "";
document.querySelector("[data-action=fullScreen]").hidden = !document.fullscreenEnabled;
wire(document);
listChapters();
followPointer();
showControls();
if (!location.hash) say(matchMedia("(pointer: coarse)").matches ? "Tap to go on." : "→ goes on, and ? lists the keys.");
addEventListener("hashchange", followAddress);
followAddress();
