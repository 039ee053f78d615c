// Copies a table for Word or Excel: as HTML and as tab-separated text, with each interval in a cell of its own.

const COPIED_NOTICE_MS = 1500;

// A number gets a minus that spreadsheets read, and other text an apostrophe if it could be run as a formula.
function forSpreadsheet(text) {
  const plain = text.replace(/\s+/g, " ").trim();
  if (/^[−+]?[\d,.]+%?$/.test(plain)) return plain.replace("−", "-");
  return /^[-=+@"]/.test(plain) ? `'${plain}` : plain;
}

// A cell's text, and apart from it its note. A name that is cut short is given whole.
function entryOf(cell, keepsNote) {
  const copy = cell.cloneNode(true);
  const note = copy.querySelector("small");
  note?.remove();
  const isCutName = cell.matches("tbody th, .text, .model") && cell.title !== "";
  return {
    text: isCutName ? cell.title : copy.textContent,
    note: keepsNote && note ? note.textContent : "",
    isBold: Boolean(cell.closest("thead") || cell.querySelector("b")),
  };
}

// The entries of a row. A cell that spans columns is repeated in each.
function entriesOf(row, keepsNotes) {
  return [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(entryOf(cell, keepsNotes)));
}

// The rows on show, with a column of notes after each column that has any.
function gridOf(table) {
  const keepsNotes = !table.matches(".matrix");
  const rows = [...table.rows].filter((row) => !row.hidden).map((row) => entriesOf(row, keepsNotes));
  const hasNotes = (column) => rows.some((row) => row[column]?.note);
  const withNote = (entry, column) => (hasNotes(column) ? [entry, { text: entry.note }] : [entry]);
  return rows.map((row) => row.flatMap(withNote));
}

function gridAsHtml(grid) {
  const table = make("table", { border: 1, style: "border-collapse: collapse" });
  for (const entries of grid) {
    const row = table.insertRow();
    for (const { text, isBold } of entries) {
      row.append(make("td", { textContent: forSpreadsheet(text), style: isBold ? "font-weight: bold" : "" }));
    }
  }
  return table.outerHTML;
}

function gridAsText(grid) {
  const lines = grid.map((entries) => entries.map(({ text }) => forSpreadsheet(text)).join("\t"));
  return lines.join("\n");
}

function copyTable(table, button) {
  const grid = gridOf(table);
  // Unlike the newer clipboard interface, this works from a file, and in a notebook's frame.
  const fillClipboard = (event) => {
    event.clipboardData.setData("text/html", gridAsHtml(grid));
    event.clipboardData.setData("text/plain", gridAsText(grid));
    event.preventDefault();
  };
  document.addEventListener("copy", fillClipboard);
  const wasCopied = document.execCommand("copy");
  document.removeEventListener("copy", fillClipboard);
  button.textContent = say(wasCopied ? "script.copied" : "script.not_copied");
  setTimeout(() => (button.textContent = say("script.copy")), COPIED_NOTICE_MS);
}

// Where a table's buttons go. A matrix has such a place already.
function toolsOf(table) {
  if (table.matches(".matrix")) return table.closest("figure").querySelector(".tools");
  return table.closest(".table").appendChild(make("span", { className: "tools" }));
}

function startCopying() {
  for (const table of all(".table table, table.matrix")) {
    const button = make("button", { textContent: say("script.copy"), className: "copy" });
    button.addEventListener("click", () => copyTable(table, button));
    toolsOf(table).append(button);
  }
}
