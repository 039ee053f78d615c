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
  const [texts, about, picture, isSuspect, isCut, lacksPicture] = facts.cards[index];
  const [outcome, ...cells] = texts.map((text) => facts.texts[text]);
  return { index, outcome, cells, about, picture, isSuspect, isCut, lacksPicture };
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

function cardElement({ index, outcome, cells, about, picture, isSuspect, isCut, lacksPicture }, wanted, list) {
  const lacking = (key) => make("small", { className: "lacking", textContent: `· ${say(key)}` });
  const head = make("p");
  head.append(make("b", { textContent: outcome }), " ", make("small", { textContent: about }));
  if (isSuspect) head.append(" ", make("span", { className: "level", textContent: say("script.suspect") }));
  if (isCut) head.append(" ", lacking("script.text_cut"));
  if (lacksPicture) head.append(" ", lacking("script.picture_left_out"));
  const body = make("div");
  const columns = cells.map((text, column) => cellElements(text, facts.shown[column], wanted));
  body.append(head, ...(facts.sentences ? withSentence(columns, index, cells, wanted, list) : columns).flat());
  const item = make("li");
  if (picture !== null) item.append(make("img", { src: facts.pictures[picture], alt: "" }));
  item.append(body);
  return item;
}

// Says how many rows a list has, and how many of them the page holds.
function describeSize({ model, total, held }) {
  if (!total) return say("script.no_rows");
  const values = { shown: amount(held.length), total: amount(total), left: amount(total - held.length) };
  if (held.length >= total) return say(total === 1 ? "script.rows_all_one" : "script.rows_all", values);
  const isByConfidence = facts.ranked.includes(Number(model));
  return sentences(
    say(isByConfidence ? "script.rows_surest" : "script.rows_first", values),
    say("script.left_out", values),
  );
}

// Says what the page lacks of a list, that a search cannot find that, and where it is.
function describeLack({ name, total }, cards, isSearched) {
  const left = total - cards.length;
  const cut = cards.filter(({ isCut }) => isCut).length;
  const withoutPicture = cards.filter(({ lacksPicture }) => lacksPicture).length;
  if (!(left || cut || withoutPicture)) return "";
  const areRightRows = /^cell-(\d+)-\1$/.test(name);
  return sentences(
    isSearched && left && say("script.rows_unsearched", { left: amount(left) }),
    cut && say("script.texts_cut", { number: amount(cut) }),
    isSearched && cut && say("script.cuts_unsearched"),
    withoutPicture && say("script.pictures_left_out", { number: amount(withoutPicture) }),
    say(areRightRows ? "script.in_data" : "script.in_file"),
  );
}

function listOf(model, name) {
  const [title, total, held, remark] = facts.lists[model][name];
  return { model, name, title, total, held, remark };
}

// What a model shows in place of a list that it lacks, as after a change of model.
function standInFor(model, name) {
  const has = (owner, list) => Object.hasOwn(facts.lists[owner], list);
  const owners = Object.keys(facts.lists).filter((owner) => has(owner, name));
  const title = owners.length ? listOf(owners[0], name).title : DASH;
  if (!/^(spot|flip|suspect|all_wrong)/.test(name) || !has(model, "wrong")) {
    const plainTitle = name.startsWith("flip") ? DASH : title; // That of a flip names its owner.
    return { model, name, title: plainTitle, total: 0, held: [] }; // It would have the list if it had such a row.
  }
  // A model is not set against itself: it shows the other side of the pair.
  const rival = name === `flip-${model}` ? owners.find((owner) => has(model, `flip-${owner}`)) : undefined;
  if (rival !== undefined) return listOf(model, `flip-${rival}`);
  const errors = listOf(model, "wrong");
  return { ...errors, remark: sentences(owners.length && say("script.other_model", { list: title }), errors.remark) };
}

// The list of rows that the reader has chosen. `held` are the indexes of those that the page has.
function chosenList(firstModel) {
  const model = Object.hasOwn(facts.lists, state.get("model")) ? state.get("model") : firstModel;
  const name = state.get("rows") ?? "wrong";
  return Object.hasOwn(facts.lists[model], name) ? listOf(model, name) : standInFor(model, name);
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
  const box = browser.querySelector(".cards");
  const isHome = sectionId === HOME_SECTION;
  let waiting = []; // for each matching card that is not shown yet, the function that makes its element

  const addCards = (most) => {
    const elements = waiting.splice(0, most).map((makeElement) => makeElement());
    box.append(...elements);
    moreButton.hidden = !waiting.length;
    return elements;
  };

  const showList = () => {
    const list = chosenList(firstModel);
    const wanted = input.value.trim();
    const cards = list.held.map(cardOf);
    const matching = cards.filter((card) => cardMatches(card, wanted));
    fillListPicker(picker, list);
    browser.querySelector("[role=status]").textContent = sentences(
      list.remark,
      describeSize(list),
      wanted && say("script.matching", { found: amount(matching.length) }),
      describeLack(list, cards, wanted !== ""),
    );
    waiting = matching.map((card) => () => cardElement(card, wanted, list.name));
    box.replaceChildren();
    addCards(PAGE_OF_CARDS);
    box.scrollTop = 0;
  };

  // In a box that scrolls, the new cards would be out of sight below the old.
  const showMore = () => {
    const [first] = addCards(box.children.length);
    box.scrollTop += first.getBoundingClientRect().top - box.getBoundingClientRect().top;
  };

  picker.addEventListener("change", () => choose({ rows: picker.value, find: null }, picker));
  input.addEventListener("input", () => choose({ find: input.value || null }, input, true));
  input.addEventListener("blur", finishGesture);
  moreButton.addEventListener("click", showMore);
  closeButton.hidden = isHome;
  closeButton.addEventListener("click", () => choose({ at: null }, browser));
  watch(["rows", "model", "at", "find"], () => {
    browser.hidden = !isHome && state.get("at") !== sectionId;
    if (browser.hidden) return;
    const wanted = state.get("find") ?? "";
    if (input.value !== wanted) input.value = wanted;
    showList();
  });
}

// The open list that the address leads to, if it leads to one.
function linkedBrowser() {
  if (!state.has("rows") && !state.has("find")) return null;
  return document.getElementById(section)?.querySelector(".browser:not([hidden])");
}

// Returns the choices that open a list of rows beside what was clicked, if the page has rows.
function rowsBeside(source, rows) {
  const sourceSection = source.closest("section");
  const browser = sourceSection.querySelector(".browser");
  if (!browser) return {};
  requestAnimationFrame(() => browser.scrollIntoView({ block: "nearest" }));
  const choices = { rows, at: sourceSection.id, find: null };
  const model = source.closest("figure[data-model]")?.dataset.model ?? source.closest("[data-pane]")?.dataset.pane;
  if (model) choices.model = model;
  return choices;
}

const classOrder = (table) => table.dataset.order?.split(" ") ?? classesShown(table);

// The name of the list of a matrix's cell.
function cellList(cell, classes = classOrder(cell.closest("table"))) {
  const none = facts.classes?.length ?? 2;
  const truth = classes[cell.parentElement.sectionRowIndex] ?? none;
  const predicted = classes[cell.cellIndex - 1] ?? none;
  return `cell-${truth}-${predicted}`;
}

// Marks the cell whose rows are open under the matrix.
function markOpenCell(firstModel) {
  for (const cell of all("#matrix td.opened")) cell.classList.remove("opened");
  if (state.get("at") !== "matrix") return;
  const { model, name } = chosenList(firstModel);
  const cells = all(`#matrix figure[data-model="${model}"] td:is([data-n], .none)`);
  const order = cells.length ? classOrder(cells[0].closest("table")) : [];
  cells.find((cell) => cellList(cell, order) === name)?.classList.add("opened");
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
  watch(["rows", "model", "at", "class"], () => markOpenCell(firstModel));
  document.body.classList.add("has-rows");
  document.addEventListener("click", ({ target }) => openRowsOf(target));
}
