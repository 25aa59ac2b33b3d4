// A field for each parameter, with its choices or its sliders.
import { byId, element, worded } from "./dom.js";

const FORMULA = "a formula…";
let controls = new Map(), builtFor, rangedFor;

// `actions` has edit(key, text), slide(slider, value) and release().
export function setControls({ topic, fields, sliders, texts, numbers }, actions) {
  const declared = JSON.stringify([topic, fields]); // a user's file may change them
  if (builtFor !== declared) {
    controls = new Map(fields.map((field) => [field.key, newControl(field, actions)]));
    byId("controls").replaceChildren(...[...controls.values()].map((control) => control.box));
    builtFor = declared;
  }
  const words = JSON.stringify([topic, fields.map((field) => field.choices.length && texts[field.key])]);
  for (const [key, { rack }] of controls) {
    const own = sliders.filter((slider) => slider.key === key);
    const isNew = rack.children.length !== own.length;
    if (isNew) rack.replaceChildren(...own.map(() => newSlider(actions)));
    own.forEach((slider, index) => {
      const [name, input] = rack.children[index].children, value = numbers[`${key}/${slider.place}`][slider.column];
      // A range is kept while it holds the value, so that the thumb is where it was left.
      const serves = value > +input.min + 2 * input.step && value < +input.max - 2 * input.step;
      if (isNew || words !== rangedFor || (!serves && !input.matches(":active"))) {
        Object.assign(input, { slider, min: slider.low, max: slider.high, step: slider.step });
      }
      const point = own.at(-1).place ? ` ${slider.place + 1}` : "";
      name.replaceChildren(...worded(slider.name));
      input.ariaLabel = `${key}${point} ${name.textContent}`.trim();
      rack.children[index].classList.toggle("next", slider.place > 0 && !slider.column);
    });
  }
  rangedFor = words;
}

export function fillControls({ texts, numbers }) {
  const formulas = [...controls].filter(([, { field }]) => field.kind === "formula");
  const isTyped = formulas.some(([key, { field }]) => !field.choices.includes(texts[key]));
  for (const [key, { field, box, input, select, rack, note }] of controls) {
    const text = texts[key] ?? "", isNamed = field.choices.includes(text);
    input.ariaInvalid = null;
    if (field.kind === "text") box.hidden = formulas.length > 0 && !isTyped && !text; // it qualifies a formula
    if (input.isDraft && input === document.activeElement) continue;
    input.value = isNamed ? "" : text;
    input.hidden = isNamed;
    note.hidden = isNamed && field.kind === "formula";
    input.classList.toggle("long", text.split(/[,;]/).length > 3);
    if (select) select.value = isNamed ? text : FORMULA;
    for (const each of rack.querySelectorAll("input")) {
      if (!each.matches(":active")) each.value = numbers[`${key}/${each.slider.place}`]?.[each.slider.column];
    }
  }
}

export function blameControl(error) {
  const control = controls.get(error.split(":")[0]);
  if (control) control.input.ariaInvalid = "true";
}

function newControl(field, actions) {
  const { key, kind, choices, meaning } = field;
  const input = element("input", { type: "text", id: `text-${key}`, spellcheck: false, autocapitalize: "off" });
  Object.assign(input, { autocomplete: "off", ariaLabel: key, placeholder: kind === "formula" ? "type it, then press Enter" : "automatic" });
  input.oninput = () => (input.isDraft = true);
  input.onchange = () => {
    input.isDraft = false;
    actions.edit(key, input.value);
  };
  const names = kind === "formula" ? [...choices, FORMULA] : choices;
  const select = names.length ? element("select", { id: `choice-${key}` }, ...names.map((name) => new Option(name))) : null;
  select?.addEventListener("change", () => {
    if (select.value !== FORMULA) return actions.edit(key, select.value);
    Object.assign(input, { hidden: false, isDraft: true }).focus();
    note.hidden = false;
    for (const other of controls.values()) other.box.hidden = false;
  });
  const label = element("label", { htmlFor: (select ?? input).id }, key);
  const rack = element("div", { className: "sliders" });
  const note = element("p", { className: "meaning" }, ...worded(meaning));
  const box = element("div", { className: "control" }, label, select ?? "", input, rack, note);
  box.dataset.kind = kind;
  return { field, box, input, select, rack, note };
}

function newSlider(actions) {
  const input = element("input", { type: "range" });
  // Any number within declared limits is accepted, so such a slider acts as if it had been typed.
  input.oninput = () => {
    document.body.classList.add("sliding");
    if (input.slider.limited) actions.edit(input.slider.key, input.value);
    else actions.slide(input.slider, +input.value);
  };
  // A slider that ends where it began has no change event.
  input.onchange = input.onpointerup = input.onpointercancel = () => {
    document.body.classList.remove("sliding");
    actions.release();
  };
  return element("label", {}, element("span"), input);
}
