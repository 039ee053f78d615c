// The example browser. A copy of it opens under the matrix or the class table, so that the reader keeps their place.
const PAGE_OF_CARDS = 12;
const LONG_TEXT = 280;

function highlighted(text, wanted) {
  if (!wanted) return [text];
  const parts = text.split(new RegExp(`(${wanted.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")})`, "iu"));
  return parts.map((part, at) => (at % 2 ? make("mark", { textContent: part }) : part));
}

function cardOf(at) {
  const packed = facts.cards[at];
  const [outcome, ...cells] = packed.slice(0, -3).map((text) => facts.texts[text]);
  const [about, isSuspect, picture] = packed.slice(-3);
  return { outcome, cells, about, isSuspect, picture };
}

// A long text is folded, unless that would hide what was searched for.
function cellElements(text, column, wanted) {
  const cell = make("p", { className: "cell", dir: "auto" });
  cell.append(make("small", { textContent: column }), " ", ...highlighted(text, wanted));
  const size = [...text].reduce((sum, char) => sum + (char === "\n" ? 70 : char > "\u2e7f" ? 2 : 1), 0);
  if (size <= 2 * LONG_TEXT || cell.querySelector("mark")) return [cell];
  const button = make("button", { className: "link", textContent: say("script.whole_text"), ariaExpanded: false });
  cell.classList.add("folded");
  button.addEventListener("click", () => {
    button.ariaExpanded = !cell.classList.toggle("folded");
    button.textContent = say(cell.matches(".folded") ? "script.whole_text" : "script.less_text");
  });
  return [cell, button];
}

function cardElement({ outcome, cells, about, isSuspect, picture }, wanted) {
  const [item, body, head] = ["li", "div", "p"].map((tag) => make(tag));
  head.append(make("b", { textContent: outcome }), " ", make("small", { textContent: about }));
  if (isSuspect) head.append(" ", make("span", { className: "level", textContent: say("script.suspect") }));
  body.append(head, ...cells.flatMap((text, at) => cellElements(text, facts.shown[at], wanted)));
  item.append(...(picture === null ? [] : [make("img", { src: facts.pictures[picture], alt: "" })]), body);
  return item;
}

function describeList(model, name, total, held, found) {
  const values = { shown: amount(held), total: amount(total), left: amount(total - held) };
  const isRight = /^cell-(\d+)-\1$/.test(name);
  const part = say(facts.ranked.includes(Number(model)) ? "script.rows_surest" : "script.rows_first", values);
  const count = held < total ? sentences(part, say("script.left_out", values), isRight ? "" : say("script.in_file")) : say(total === 1 ? "script.rows_all_one" : "script.rows_all", values);
  return sentences(found === null ? "" : say("script.matching", { found: amount(found) }), total ? count : say("script.no_rows"));
}

function startBrowser(browser, place, firstModel) {
  const [picker, input, status, cards, more] = [".lists", "input", "[role=status]", ".cards", ".more"].map((each) => browser.querySelector(each));
  const isHome = place === "mistakes";
  let room = 0;
  const model = () => (state.get("model") in facts.lists ? state.get("model") : firstModel);
  const name = () => state.get("rows") ?? "wrong";
  const list = () => (Object.hasOwn(facts.lists[model()], name()) ? facts.lists[model()][name()] : ["–", 0, []]);
  const show = (pages) => {
    const [, total, held] = list();
    const wanted = input.value.trim();
    const found = held.map(cardOf).filter((card) => [card.outcome, card.about, ...card.cells].some((text) => text.toLowerCase().includes(wanted.toLowerCase())));
    room = pages;
    cards.replaceChildren(...found.slice(0, room * PAGE_OF_CARDS).map((card) => cardElement(card, wanted)));
    status.textContent = describeList(model(), name(), total, held.length, wanted ? found.length : null);
    more.hidden = found.length <= room * PAGE_OF_CARDS;
  };
  picker.addEventListener("change", () => choose({ rows: picker.value }, picker));
  input.addEventListener("input", () => show(1));
  more.addEventListener("click", () => show(2 * room));
  browser.querySelector(".close").hidden = isHome;
  browser.querySelector(".close").addEventListener("click", () => choose({ at: null }, browser));
  watch(["rows", "model", "at"], () => {
    browser.hidden = !isHome && state.get("at") !== place;
    if (browser.hidden) return;
    const lists = Object.entries({ ...facts.lists[model()], [name()]: list() });
    picker.replaceChildren(...lists.map(([key, [title, total]]) => new Option(say("script.counted", { name: title, count: amount(total) }), key)));
    picker.value = name();
    input.value = "";
    show(1);
  });
}

// Returns the choices that open a list of rows beside what was clicked, if the page has rows.
function rowsBeside(source, rows) {
  const browser = source.closest("section").querySelector(".browser");
  if (!browser) return {};
  requestAnimationFrame(() => browser.scrollIntoView({ block: "nearest" }));
  const model = source.closest("figure[data-model]")?.dataset.model ?? source.closest("[data-pane]")?.dataset.pane;
  return { rows, at: source.closest("section").id, ...(model && { model }) };
}

function cellList(cell) {
  const table = cell.closest("table");
  const shown = table.dataset.order?.split(" ") ?? all("tbody [data-class]", table).map((name) => name.dataset.class);
  return `cell-${shown[cell.parentElement.sectionRowIndex]}-${shown[cell.cellIndex - 1] ?? facts.classes?.length ?? 2}`;
}

function startExamples() {
  const home = document.querySelector("#mistakes .browser");
  if (!home) return;
  const firstModel = home.querySelector("[data-picks] option")?.value ?? Object.keys(facts.lists)[0];
  for (const [place, after] of [["matrix", ":is(.matrices, .picked)"], ["classes", ".table"]]) {
    const copy = home.cloneNode(true);
    document.querySelector(`#${place} > ${after}`)?.after(copy);
    copy.classList.add("beneath");
    copy.querySelector(".cards").tabIndex = 0;
    if (copy.isConnected) startBrowser(copy, place, firstModel);
  }
  startBrowser(home, "mistakes", firstModel);
  document.body.classList.add("has-rows");
  document.addEventListener("click", ({ target }) => {
    const cell = target.closest("#matrix td[data-n]");
    if (cell) choose(rowsBeside(cell, cellList(cell)), cell);
    const [model, rows] = target.closest("[data-rows]")?.dataset.rows.split(" ") ?? [];
    if (rows) choose({ ...rowsBeside(target, rows), model }, target);
  });
}
