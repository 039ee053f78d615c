// Sorting and searching. The rows of averages stay where they are.

function sortKey(cell, isText) {
  const text = cell.textContent;
  if (isText) return cell.title || cell.textContent;
  const nudge = { ">": 1e-9, "<": -1e-9 }[text[0]] ?? 0;
  return parseFloat(text.replace("−", "-").replace(/[<>,[]/g, "")) + nudge;
}

function sortBy(heading) {
  const body = heading.closest("table").querySelector(".rows");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const isText = heading.classList.contains("text");
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const keyed = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex], isText), row]);
  // Undefined values go last, either way.
  keyed.sort(([a], [b]) => (isText ? sign * collator.compare(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0));
  keyed.forEach(([, row]) => body.appendChild(row).removeAttribute("class"));
  all("th", heading.closest("thead")).forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function search(scope) {
  const wanted = scope.querySelector('[type="search"]').value.trim().toLowerCase();
  const onlyTrouble = scope.querySelector(".only-trouble")?.checked;
  const rows = [...scope.querySelector(".rows").rows];
  for (const row of rows) {
    row.classList.remove("again");
    row.hidden = !all("th, .text", row).some((cell) => (cell.title || cell.textContent).toLowerCase().includes(wanted));
    row.hidden ||= Boolean(onlyTrouble) && !("trouble" in row.dataset);
  }
  scope.querySelector(".no-match").hidden = rows.some((row) => !row.hidden);
}

function startTables() {
  for (const heading of all(".sortable thead tr:last-child th")) {
    const button = make("button", { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => sortBy(heading));
  }
  all(".table input").forEach((input) => input.addEventListener("input", () => search(input.closest(".table"))));
}
