// Sorting and searching. The rows of averages stay where they are.

// A name that is cut short has the whole of it as its title.
const wholeText = (cell) => cell.title || cell.textContent;

// The number that a cell starts with, or NaN. >0.999 sorts after 0.999, and <0.001 before 0.001.
function numberIn(cell) {
  const text = cell.textContent;
  const value = parseFloat(text.replace("−", "-").replace(/[<>,[]/g, ""));
  if (text.startsWith(">")) return value + 1e-9;
  if (text.startsWith("<")) return value - 1e-9;
  return value;
}

// Undefined values go last, whichever way the others are sorted.
function compareNumbers(a, b, sign) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
  return sign * (a - b);
}

// Sorts a table by a column: ascending at first, and then each way in turn.
function sortBy(heading) {
  const body = heading.closest("table").querySelector(".rows");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const isText = heading.classList.contains("text");
  const keyOf = isText ? wholeText : numberIn;
  const keyed = [...body.rows].map((row) => ({ row, key: keyOf(row.cells[heading.cellIndex]) }));
  if (isText) {
    const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
    keyed.sort((a, b) => sign * collator.compare(a.key, b.key));
  } else {
    keyed.sort((a, b) => compareNumbers(a.key, b.key, sign));
  }
  for (const { row } of keyed) {
    row.removeAttribute("class"); // Sorting breaks up the groups of rows.
    body.append(row);
  }
  for (const other of all("th", heading.closest("thead"))) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

// Hides the rows that do not match a table's search box, or its switch for runs in trouble.
function search(scope) {
  const wanted = scope.querySelector('[type="search"]').value.trim().toLowerCase();
  const onlyTrouble = state.has("trouble") && Boolean(scope.querySelector('[data-switch="trouble"]'));
  const rows = [...scope.querySelector(".rows").rows];
  for (const row of rows) {
    const matches = all("th, .text", row).some((cell) => wholeText(cell).toLowerCase().includes(wanted));
    const isInTrouble = "trouble" in row.dataset;
    row.classList.remove("again");
    row.hidden = !matches || (onlyTrouble && !isInTrouble);
  }
  scope.querySelector(".no-match").hidden = rows.some((row) => !row.hidden);
}

// Keeps a table's filter in the address, so that it is still there after a visit to one of the rows' links.
function keepFilter(input) {
  const key = input.dataset.keeps;
  input.addEventListener("input", () => choose({ [key]: input.value || null }, input, true));
  input.addEventListener("blur", finishGesture);
  watch([key, "trouble"], () => {
    const wanted = state.get(key) ?? "";
    if (input.value !== wanted) input.value = wanted;
    search(input.closest(".table"));
  });
}

function startTables() {
  for (const heading of all(".sortable thead tr:last-child th")) {
    const button = make("button", { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => sortBy(heading));
  }
  for (const input of all('.table input[type="search"]')) {
    if (input.dataset.keeps) keepFilter(input);
    else input.addEventListener("input", () => search(input.closest(".table")));
  }
}
