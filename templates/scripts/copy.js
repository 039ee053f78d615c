// Copies a table for Word or Excel: as HTML and as tab-separated text, with each interval in a cell of its own.

function forSpreadsheet(text) {
  const plain = text.replace(/\s+/g, " ").trim();
  if (/^[−+]?[\d,.]+%?$/.test(plain)) return plain.replace("−", "-");
  return /^[-=+@"]/.test(plain) ? `'${plain}` : plain;
}

function gridOf(table) {
  const rows = [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].flatMap((cell) => {
    const copy = cell.cloneNode(true);
    const note = copy.querySelector("small");
    note?.remove();
    const isName = cell.matches("tbody th, .text, .model") && cell.title;
    const entry = { text: isName ? cell.title : copy.textContent, note: table.matches(".matrix") ? "" : note?.textContent, isBold: Boolean(cell.closest("thead") || cell.querySelector("b")) };
    return Array(cell.colSpan).fill(entry);
  }));
  const hasNotes = (column) => rows.some((row) => row[column]?.note);
  return rows.map((row) => row.flatMap((entry, column) => (hasNotes(column) ? [entry, { text: entry.note ?? "" }] : [entry])));
}

function copyTable(table, button) {
  const grid = gridOf(table).map((row) => row.map((entry) => ({ ...entry, text: forSpreadsheet(entry.text) })));
  const copy = make("table", { border: 1, style: "border-collapse: collapse" });
  for (const row of grid) {
    copy.insertRow().append(...row.map(({ text, isBold }) => make("td", { textContent: text, style: isBold ? "font-weight: bold" : "" })));
  }
  // Unlike the newer clipboard interface, this works from a file, and in a notebook's frame.
  const fill = (event) => {
    event.clipboardData.setData("text/html", copy.outerHTML);
    event.clipboardData.setData("text/plain", grid.map((row) => row.map(({ text }) => text).join("\t")).join("\n"));
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  button.textContent = say(document.execCommand("copy") ? "script.copied" : "script.not_copied");
  document.removeEventListener("copy", fill);
  setTimeout(() => (button.textContent = say("script.copy")), 1500);
}

function startCopying() {
  for (const table of all(".table table, table.matrix")) {
    const button = make("button", { textContent: say("script.copy"), className: "copy" });
    button.addEventListener("click", () => copyTable(table, button));
    if (table.matches(".matrix")) table.closest("figure").querySelector(".tools").append(button);
    else table.closest(".table").appendChild(make("span", { className: "tools" })).append(button);
  }
}
