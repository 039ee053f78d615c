// The example browser. A copy of it opens under the matrix or the class table, so that the reader keeps their place.

const HOME_SECTION = "mistakes";
const PAGE_OF_CARDS = 12;
const LONG_TEXT = 560; // in Latin characters
const LINE_BREAK_LENGTH = 70;

// Splits a text, with each match of what was searched for in a <mark>.
function highlighted(text, wanted) {
  if (!wanted) return [text];
  const literal = wanted.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const parts = text.split(new RegExp(`(${literal})`, "iu")); // texts and matches in turn
  return parts.map((part, index) => (index % 2 ? make("mark", { textContent: part }) : part));
}

// Unpacks an example. Its texts are stored once each, and named by their indexes.
function cardOf(index) {
  const packed = facts.cards[index];
  const [outcome, ...cells] = packed.slice(0, -3).map((text) => facts.texts[text]);
  const [about, isSuspect, picture] = packed.slice(-3);
  return { index, outcome, cells, about, isSuspect, picture };
}

function cardMatches({ outcome, about, cells }, wanted) {
  return [outcome, about, ...cells].some((text) => text.toLowerCase().includes(wanted.toLowerCase()));
}

// About how much room a text takes, in Latin characters. A Chinese character takes two.
function lengthOnScreen(text) {
  let length = 0;
  for (const character of text) {
    if (character === "\n") length += LINE_BREAK_LENGTH;
    else length += character > "\u2e7f" ? 2 : 1;
  }
  return length;
}

// Folds a cell, and returns the button that unfolds it.
function fold(cell) {
  cell.classList.add("folded");
  const button = make("button", { className: "link", textContent: say("script.whole_text"), ariaExpanded: false });
  button.addEventListener("click", () => {
    const isFolded = cell.classList.toggle("folded");
    button.ariaExpanded = !isFolded;
    button.textContent = say(isFolded ? "script.whole_text" : "script.less_text");
  });
  return button;
}

// A long text is folded, unless that would hide what was searched for.
function cellElements(text, column, wanted) {
  const cell = make("p", { className: "cell", dir: "auto" });
  cell.append(make("small", { textContent: column }), " ", ...highlighted(text, wanted));
  if (lengthOnScreen(text) <= LONG_TEXT || cell.querySelector("mark")) return [cell];
  return [cell, fold(cell)];
}

function cardElement({ index, outcome, cells, about, isSuspect, picture }, wanted, list) {
  const head = make("p");
  head.append(make("b", { textContent: outcome }), " ", make("small", { textContent: about }));
  if (isSuspect) head.append(" ", make("span", { className: "level", textContent: say("script.suspect") }));
  const body = make("div");
  const columns = cells.map((text, column) => cellElements(text, facts.shown[column], wanted));
  body.append(head, ...(facts.sentences ? withSentence(columns, index, cells, wanted, list) : columns).flat());
  const item = make("li");
  if (picture !== null) item.append(make("img", { src: facts.pictures[picture], alt: "" }));
  item.append(body);
  return item;
}

// Says how many rows a list has, and how many of them the page holds.
function describeList({ model, name, total, held }) {
  if (!total) return say("script.no_rows");
  const values = { shown: amount(held.length), total: amount(total), left: amount(total - held.length) };
  if (held.length >= total) return say(total === 1 ? "script.rows_all_one" : "script.rows_all", values);
  const isByConfidence = facts.ranked.includes(Number(model));
  const areRightRows = /^cell-(\d+)-\1$/.test(name);
  return sentences(
    say(isByConfidence ? "script.rows_surest" : "script.rows_first", values),
    say("script.left_out", values),
    areRightRows ? "" : say("script.in_file"),
  );
}

// The list of rows that the reader has chosen. `held` are the indexes of those that the page has.
function chosenList(firstModel) {
  const model = Object.hasOwn(facts.lists, state.get("model")) ? state.get("model") : firstModel;
  const name = state.get("rows") ?? "wrong";
  const lists = facts.lists[model];
  const [title, total, held, remark] = Object.hasOwn(lists, name) ? lists[name] : [DASH, 0, []];
  return { model, name, title, total, held, remark };
}

// Offers each of a model's lists, and the chosen one even if the model lacks it.
function fillListPicker(picker, list) {
  const lists = { ...facts.lists[list.model], [list.name]: [list.title, list.total] };
  const options = Object.entries(lists).map(([name, [title, total]]) => {
    const key = facts.sentences ? optionKey(total) : "script.counted";
    return new Option(say(key, { name: title, count: amount(total) }), name);
  });
  picker.replaceChildren(...options);
  picker.value = list.name;
}

function startBrowser(browser, sectionId, firstModel) {
  const picker = browser.querySelector(".lists");
  const input = browser.querySelector("input");
  const moreButton = browser.querySelector(".more");
  const closeButton = browser.querySelector(".close");
  const isHome = sectionId === HOME_SECTION;
  let mostCards = 0;

  const showCards = (most) => {
    mostCards = most;
    const list = chosenList(firstModel);
    const wanted = input.value.trim();
    const matching = list.held.map(cardOf).filter((card) => cardMatches(card, wanted));
    const elements = matching.slice(0, most).map((card) => cardElement(card, wanted, list.name));
    browser.querySelector(".cards").replaceChildren(...elements);
    const matches = wanted ? say("script.matching", { found: amount(matching.length) }) : "";
    browser.querySelector("[role=status]").textContent = sentences(matches, list.remark, describeList(list));
    moreButton.hidden = matching.length <= most;
  };

  picker.addEventListener("change", () => choose({ rows: picker.value }, picker));
  input.addEventListener("input", () => showCards(PAGE_OF_CARDS));
  moreButton.addEventListener("click", () => showCards(2 * mostCards));
  closeButton.hidden = isHome;
  closeButton.addEventListener("click", () => choose({ at: null }, browser));
  watch(["rows", "model", "at"], () => {
    browser.hidden = !isHome && state.get("at") !== sectionId;
    if (browser.hidden) return;
    fillListPicker(picker, chosenList(firstModel));
    input.value = "";
    showCards(PAGE_OF_CARDS);
  });
}

// Returns the choices that open a list of rows beside what was clicked, if the page has rows.
function rowsBeside(source, rows) {
  const sourceSection = source.closest("section");
  const browser = sourceSection.querySelector(".browser");
  if (!browser) return {};
  requestAnimationFrame(() => browser.scrollIntoView({ block: "nearest" }));
  const choices = { rows, at: sourceSection.id };
  const model = source.closest("figure[data-model]")?.dataset.model ?? source.closest("[data-pane]")?.dataset.pane;
  if (model) choices.model = model;
  return choices;
}

// The name of the list of a matrix's cell.
function cellList(cell) {
  const table = cell.closest("table");
  const classes = table.dataset.order?.split(" ") ?? classesShown(table);
  const none = facts.classes?.length ?? 2;
  const truth = classes[cell.parentElement.sectionRowIndex] ?? none;
  const predicted = classes[cell.cellIndex - 1] ?? none;
  return `cell-${truth}-${predicted}`;
}

function openRowsOf(target) {
  const cell = target.closest("#matrix [data-model] td[data-n]");
  if (cell) choose(rowsBeside(cell, cellList(cell)), cell);
  const [model, rows] = target.closest("[data-rows]")?.dataset.rows.split(" ") ?? [];
  if (rows) choose({ ...rowsBeside(target, rows), model }, target);
}

// Puts a copy of the browser after a part of another section, if the page has that.
function addBrowserCopy(home, sectionId, selector, firstModel) {
  const part = document.querySelector(`#${sectionId} > ${selector}`);
  if (!part) return;
  const copy = home.cloneNode(true);
  part.after(copy);
  copy.classList.add("beneath");
  copy.querySelector(".cards").tabIndex = 0;
  startBrowser(copy, sectionId, firstModel);
}

function startExamples() {
  const home = document.querySelector(`#${HOME_SECTION} .browser`);
  if (!home) return;
  const firstModel = home.querySelector("[data-picks] option")?.value ?? Object.keys(facts.lists)[0];
  addBrowserCopy(home, "matrix", ":is(.matrices, .picked)", firstModel);
  addBrowserCopy(home, "classes", ".table", firstModel);
  startBrowser(home, HOME_SECTION, firstModel);
  document.body.classList.add("has-rows");
  document.addEventListener("click", ({ target }) => openRowsOf(target));
}
