// What the reader has chosen. It lives in the address, as in #curves&class=8&t=0.3, so that a view can be linked.
// Controls only change the state, and everything is drawn from it.

let state = new URLSearchParams();
let section = "";
const watchers = [];
const hasAddress = location.protocol !== "about:"; // A notebook's frame has none.
const gesture = { name: "", written: 0, timer: 0 };

function watch(keys, show) {
  watchers.push({ keys, show });
  show();
}

function become(next) {
  const before = state;
  state = next;
  for (const { keys, show } of watchers) {
    if (keys.some((key) => before.get(key) !== next.get(key))) show();
  }
}

function writeAddress(replaces) {
  gesture.written = Date.now();
  const fragment = `#${[section, String(state)].join("&").replace(/&$/, "").replaceAll("%2C", ",")}`;
  if (hasAddress && fragment !== location.hash) history[replaces ? "replaceState" : "pushState"](null, "", fragment);
}

// `source` is the control. The steps of a gradual change, such as a drag, are one entry in the history.
function choose(changes, source, isGradual = false) {
  const next = new URLSearchParams(state);
  Object.entries(changes).forEach(([key, value]) => (value === null ? next.delete(key) : next.set(key, value)));
  section = source.closest("section")?.id ?? section;
  become(next);
  const name = isGradual ? Object.keys(changes).join() : "";
  const continues = name !== "" && name === gesture.name && Date.now() - gesture.written < 1000;
  gesture.name = name;
  clearTimeout(gesture.timer);
  // Browsers refuse more than a few changes of address a second.
  if (continues && Date.now() - gesture.written < 300) gesture.timer = setTimeout(() => writeAddress(true), 300);
  else writeAddress(continues);
}

function readAddress() {
  const [first, ...rest] = location.hash.slice(1).split("&");
  clearTimeout(gesture.timer);
  gesture.name = "";
  section = first;
  become(new URLSearchParams(rest.join("&")));
}

const classPlaces = new Map(facts.classes?.map((name, at) => [name, at]));
const chosenClass = () => classPlaces.get(state.get("class")) ?? facts.class;
const chooseClass = (at, source, more = {}) => choose({ class: facts.classes[at], average: null, ...more }, source);

function hiddenModels() {
  return state.has("hide") ? state.get("hide").split(",").filter(Boolean).map(Number) : payload.hidden;
}

// A positive number from the state, or else the default.
function chosenNumber(key, otherwise, least = 0) {
  const value = typed(state.get(key));
  return value >= least && value <= 1e15 ? value : otherwise;
}

const chosenBeta = () => chosenNumber("beta", 1, 1e-3);

// Keeps a text box and a number in the state in step. What is being typed is left alone.
function bindNumber(input, key, current, least = -Infinity, otherKeys = []) {
  const show = () => {
    if (typed(input.value) !== current()) input.value = exact(current());
    input.removeAttribute("aria-invalid");
  };
  input.addEventListener("input", () => {
    const value = typed(input.value);
    if (value >= least && Math.abs(value) <= 1e15) choose({ [key]: value }, input, true);
    input.setAttribute("aria-invalid", !(value >= least));
  });
  input.addEventListener("blur", show);
  watch([key, ...otherKeys], show);
}
