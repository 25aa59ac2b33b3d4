// What both windows have: the keys, the dialogs, and the words on show.
const byId = (id) => document.getElementById(id);
const steps = [...document.querySelectorAll("script.step")].map((each) => JSON.parse(each.textContent));
const phrases = JSON.parse(embedded("phrases"));
const [message, notes, chapters, help] = ["message", "notes", "chapters", "help"].map(byId);

// These act on the window where they are asked for. Each window adds the rest.
const actions = {
  notes: () => (notes.hidden = !notes.hidden),
  chapters() {
    toggle(chapters);
    chapters.querySelector("[aria-current=true]").focus();
  },
  help: () => toggle(help),
  fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : actions.start()),
  start: () => document.documentElement.requestFullscreen?.().catch(() => {}),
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
  otherWindow: ["s"],
  fullScreen: ["f"],
  start: ["F5"], // what a clicker sends to start the show
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // On a keyboard of another alphabet, a letter counts by its place.
  const typed = event.key > "~" && event.code.startsWith("Key") ? event.code.slice(3) : event.key;
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const name = key === " " && event.shiftKey ? "back" : Object.keys(KEYS).find((each) => KEYS[each].includes(key));
  const dialog = document.querySelector("dialog[open]");
  const isForButton = event.target.closest?.("button") && [" ", "Enter"].includes(key);
  if (!name || isForButton) return;
  event.preventDefault();
  if (dialog === chapters && ["ArrowUp", "ArrowDown"].includes(key)) {
    const row = event.target.closest("li");
    (key === "ArrowUp" ? row?.previousElementSibling : row?.nextElementSibling)?.firstChild.focus();
  } else if (dialog && key === "Escape") closeDialogs();
  else if (!event.repeat || ["forward", "back"].includes(name)) {
    if (dialog?.id !== name) closeDialogs();
    actions[name]();
  }
}

function onClick(event) {
  const button = event.target.closest("button");
  if (event.target.matches("dialog") || button?.closest("dialog")) closeDialogs();
  // Left in focus after a click, it would take the space bar for itself.
  if (event.detail) document.activeElement.blur();
  actions[button?.dataset.action]?.(Number(button.dataset.step));
}

// All that either window shows of a step, as plain data.
function viewOf(index, state = "") {
  const [step, next] = [steps[index], steps[index + 1]];
  return {
    number: index + 1,
    words: {
      heading: step.out_of > 1 ? `${step.chapter} (${step.place}/${step.out_of})` : step.chapter,
      caption: step.caption,
      speech: step.speech,
      count: `${index + 1} / ${steps.length}`,
      next: next ? `${phrases.next} ${(next.place > 1 && next.caption) || next.chapter}` : phrases.last,
      state,
    },
    starts: steps.flatMap(({ place, chapter }, at) => (place === 1 ? [[at + 1, chapter]] : [])),
    posters: [posterAddress(index), next ? posterAddress(index + 1) : ""],
  };
}

function show({ number, words, starts }) {
  if (notes.firstElementChild.textContent !== words.heading) notes.scrollTop = 0;
  for (const slot of document.querySelectorAll("[data-show]")) setText(slot, words[slot.dataset.show]);
  // Rows are kept, since one of them may be in focus.
  const list = chapters.querySelector("ol");
  while (list.children.length > starts.length) list.lastChild.remove();
  while (list.children.length < starts.length) list.append(byId("row").content.cloneNode(true));
  const [current] = starts.findLast(([start]) => start <= number);
  for (const [row, [start, title]] of starts.entries()) {
    const button = list.children[row].firstChild;
    setText(button, title);
    button.dataset.step = start;
    button.setAttribute("aria-current", start === current);
  }
}

// Setting it again would lose a selection, and make a screen reader repeat it.
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function toggle(dialog) {
  if (dialog.open) dialog.close();
  else dialog.showModal();
}

function closeDialogs() {
  for (const dialog of [chapters, help]) dialog.close();
}

function say(text) {
  message.textContent = text;
  later("message", 4000, () => (message.textContent = ""));
}

// A call replaces any of the same name that is still waiting.
const waiting = {};
function later(name, milliseconds, call) {
  clearTimeout(waiting[name]);
  waiting[name] = setTimeout(call, milliseconds);
}

message.textContent = "";
addEventListener("keydown", onKey);
addEventListener("click", onClick);
for (const button of document.querySelectorAll("[data-action=fullScreen]")) button.hidden = !document.fullscreenEnabled;
if (location.hash === "#presenter") runPresenter();
else runAudience();
