// Copies a table or the working for Word or Excel, as HTML and as tab-separated text.
// A table is a grid of entries { text, span, isBold, isLabel }, with each interval in a cell of its own.

const COPIED_NOTICE_MS = 1500;
const NUMBER = /^(?<sign>[−+]?)(?<whole>0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d{0,14})(?<decimals>\.\d+)?(?<percent>%?)$/;
const BLANK = { text: "", span: 1 };

const inOneLine = (text) => text.replace(/\s+/g, " ").trim();

// A cell's text without its note. A name that is cut short is given whole.
function textOf(cell) {
  if (cell.matches("tbody th, .text, .model") && cell.title !== "") return cell.title;
  const copy = cell.cloneNode(true);
  for (const aside of all("small, i", copy)) aside.remove();
  return inOneLine(copy.textContent);
}

// A matrix heads its columns with numbers or short names where room is scarce. Its rows have the whole names.
function cellThatNames(cell) {
  if (!cell.matches(".matrix thead [data-total]:not(.unanswered, .unfound)")) return cell;
  return cell.closest("table").tBodies[0].rows[cell.cellIndex - 1].cells[0];
}

function entryOf(cell) {
  const note = cell.closest(".matrix") ? null : cell.querySelector("small");
  return {
    text: textOf(cellThatNames(cell)),
    note: inOneLine(note?.textContent ?? ""),
    span: cell.colSpan,
    isBold: Boolean(cell.closest("thead") || cell.querySelector(":not(.math) > b")),
    isLabel: cell.matches("th, .text"),
  };
}

// Gives each of a row's entries the index of its first column.
function placed(entries) {
  let next = 0;
  return entries.map((entry) => {
    const column = next;
    next += entry.span;
    return { ...entry, column };
  });
}

// The rows on show, with a column of notes after each column that has any. A heading spans the notes under it too.
function gridOf(table) {
  const rows = [...table.rows].filter((row) => !row.hidden).map((row) => placed([...row.cells].map(entryOf)));
  const columnsWithNotes = [...new Set(rows.flat().flatMap(({ note, column }) => (note ? [column] : [])))];
  const withNote = (entry) => {
    const { column, span, note } = entry;
    const notesUnder = columnsWithNotes.filter((noted) => column <= noted && noted < column + span).length;
    if (span > 1) return [{ ...entry, span: span + notesUnder }];
    return notesUnder ? [entry, { ...BLANK, text: note }] : [entry];
  };
  return rows.map((row) => row.flatMap(withNote));
}

// An entry as a spreadsheet is to take it. A number has its value, and the format that shows it as the page does.
// Anything else has the format of text, so that 007 and 1-2 are not converted, and =x is not run.
function forSpreadsheet({ text, isLabel }) {
  const parts = isLabel ? null : NUMBER.exec(text)?.groups;
  if (!parts) return { text, format: "@" };
  const { sign, whole, decimals = "", percent } = parts;
  const plain = text.replace("−", "-");
  const digits = (whole.includes(",") ? "#,##0" : "0") + decimals.replace(/\d/g, "0") + percent;
  const value = percent ? undefined : Number(plain.replaceAll(",", "")); // LibreOffice would show 14.3% as 0.143.
  return { text: plain, value, format: sign === "+" ? `+${digits};-${digits}` : digits };
}

// Each spreadsheet has its own attribute for a cell's format. The style is written as text, or its `mso-` part is lost.
function cellAsHtml(entry) {
  const { text, value, format } = forSpreadsheet(entry);
  const cell = make("td", { textContent: text });
  if (entry.span > 1) cell.colSpan = entry.span;
  const weight = entry.isBold ? "; font-weight: bold" : "";
  cell.setAttribute("style", `mso-number-format: '${format.replace(/[^0%+]/g, "\\$&")}'${weight}`); // Excel
  cell.setAttribute("sdnum", `1033;1033;${format}`); // LibreOffice; 1033 is the locale of the format
  if (value !== undefined) cell.setAttribute("sdval", value);
  return cell;
}

function gridAsHtml(grid) {
  const table = make("table", { border: 1, style: "border-collapse: collapse" });
  for (const entries of grid) table.insertRow().append(...entries.map(cellAsHtml));
  return table.outerHTML;
}

// Text has no spans, so blank cells follow an entry that has one.
function gridAsText(grid) {
  const cellsOf = (entry) => inOneLine(forSpreadsheet(entry).text) + "\t".repeat(entry.span - 1);
  return grid.map((entries) => entries.map(cellsOf).join("\t")).join("\n");
}

function tableAsClip(table) {
  const grid = gridOf(table);
  return { html: gridAsHtml(grid), text: gridAsText(grid) };
}

function fillClipboard(event, clips) {
  event.clipboardData.setData("text/html", `<meta charset="utf-8">${clips.map(({ html }) => html).join("")}`);
  event.clipboardData.setData("text/plain", clips.map(({ text }) => text).join("\n"));
  event.preventDefault();
}

function copyTable(table, button) {
  // Unlike the newer clipboard interface, this works from a file, and in a notebook's frame.
  const fillWithTable = (event) => {
    fillClipboard(event, [tableAsClip(table)]);
    event.stopPropagation(); // Whatever is selected is not what was asked for.
  };
  addEventListener("copy", fillWithTable, true);
  const wasCopied = document.execCommand("copy");
  removeEventListener("copy", fillWithTable, true);
  button.textContent = say(wasCopied ? "script.copied" : "script.not_copied");
  setTimeout(() => (button.textContent = say("script.copy")), COPIED_NOTICE_MS);
}

// The text of the part of an element that lies in a range.
function selectedText(element, range) {
  const part = new Range();
  part.selectNodeContents(element);
  if (element.contains(range.startContainer)) part.setStart(range.startContainer, range.startOffset);
  if (element.contains(range.endContainer)) part.setEnd(range.endContainer, range.endOffset);
  return inOneLine(part.toString());
}

// A formula or a table is taken whole, since a part of one would lose its brackets or its headings.
function blockAsClip(block, range) {
  if (block.matches("table")) return tableAsClip(block);
  const text = block.matches(".math") ? inOneLine(block.textContent) : selectedText(block, range);
  return { html: make("p", { textContent: text }).outerHTML, text };
}

// Copies a selection of the working with each formula in one line. The browser would break it at every fraction.
function copyWorking(event) {
  if (!getSelection().rangeCount) return;
  const range = getSelection().getRangeAt(0);
  const around = range.commonAncestorContainer;
  const element = around instanceof Element ? around : around.parentElement;
  const isSelected = (block) => block.checkVisibility() && selectedText(block, range) !== "";
  const touched = (selector, root) => all(selector, root).filter((block) => range.intersectsNode(block));
  if (!touched("#working .fraction > .unseen").length) return;
  const formula = element.closest(".math");
  const blocks = touched("main :is(h1, h2, h3, p, li, dt, dd, pre, figcaption, table, .math)").filter(isSelected);
  const outermost = blocks.filter((block) => !blocks.some((other) => other !== block && other.contains(block)));
  const clips = (formula ? [formula] : outermost).map((block) => blockAsClip(block, range));
  fillClipboard(event, clips);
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
  document.addEventListener("copy", copyWorking);
}
