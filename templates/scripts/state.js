// What the reader has chosen. It lives in the address, as in #curves&class=8&t=0.3, so that a view can be linked.
// Controls only change the state, and everything is drawn from it.

const GESTURE_PAUSE_MS = 1000; // After so long, a gradual change is a new entry in the history.
const ADDRESS_INTERVAL_MS = 300; // Browsers refuse more than a few changes of address a second.
const LARGEST_NUMBER = 1e15;
const LEAST_BETA = 1e-3;
const VISITED = "visited"; // Marks an entry of the history to which the browser restores the scroll by itself.

let state = new URLSearchParams();
let section = "";
const watchers = [];
const hasAddress = location.protocol !== "about:"; // A notebook's frame has none.
const gesture = { name: "", writtenAt: 0, timer: 0 }; // the gradual change under way, named by its keys

// Calls `show` at once, and again whenever one of the keys changes.
function watch(keys, show) {
  watchers.push({ keys, show });
  show();
}

function setState(next) {
  const before = state;
  state = next;
  for (const { keys, show } of watchers) {
    if (keys.some((key) => before.get(key) !== next.get(key))) show();
  }
}

function writeAddress(replacesEntry) {
  gesture.writtenAt = Date.now();
  const choices = String(state).replaceAll("%2C", ",");
  const fragment = choices ? `#${section}&${choices}` : `#${section}`;
  if (!hasAddress || fragment === location.hash) return;
  if (replacesEntry) history.replaceState(VISITED, "", fragment);
  else history.pushState(VISITED, "", fragment);
}

// Writes a gesture's last step now, if it is still waiting: the reader may be about to leave the page.
function finishGesture() {
  clearTimeout(gesture.timer);
  if (gesture.name !== "") writeAddress(true);
}

// Puts the state into the history. The steps of one gesture share an entry.
function recordInHistory(gestureName) {
  const sinceWritten = Date.now() - gesture.writtenAt;
  const continuesGesture = gestureName !== "" && gestureName === gesture.name && sinceWritten < GESTURE_PAUSE_MS;
  gesture.name = gestureName;
  clearTimeout(gesture.timer);
  if (continuesGesture && sinceWritten < ADDRESS_INTERVAL_MS) {
    gesture.timer = setTimeout(() => writeAddress(true), ADDRESS_INTERVAL_MS);
  } else {
    writeAddress(continuesGesture);
  }
}

// Changes the state; null removes a key. `source` is the control, and a gradual change is one such as a drag.
function choose(changes, source, isGradual = false) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  section = source.closest("section")?.id ?? section;
  setState(next);
  recordInHistory(isGradual ? Object.keys(changes).join() : "");
}

function readAddress() {
  const [sectionId, ...choices] = location.hash.slice(1).split("&");
  clearTimeout(gesture.timer);
  gesture.name = "";
  section = sectionId;
  setState(new URLSearchParams(choices.join("&")));
}

const classIndexes = new Map(facts.classes?.map((name, index) => [name, index]));
const chosenClass = () => classIndexes.get(state.get("class")) ?? facts.class;
// Whether the curves are of all classes together. Some tasks start so, until a class is chosen.
const isPooled = () => state.get("average") === "micro" || (facts.startsPooled && !state.has("class"));

function chooseClass(index, source, otherChanges = {}) {
  choose({ class: facts.classes[index], average: null, ...otherChanges }, source);
}

function hiddenModels() {
  if (!state.has("hide")) return payload.hidden;
  return state.get("hide").split(",").filter(Boolean).map(Number);
}

const isHidden = (model) => hiddenModels().includes(model);

// A number from the state, or the default if it is missing or out of range.
function chosenNumber(key, otherwise, least = 0) {
  const value = typed(state.get(key));
  return value >= least && value <= LARGEST_NUMBER ? value : otherwise;
}

const chosenBeta = () => chosenNumber("beta", 1, LEAST_BETA);
