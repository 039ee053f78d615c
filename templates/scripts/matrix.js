// Switches the confusion matrices between counts and shares.

function percent(share, digits) {
  const text = (100 * share).toFixed(digits);
  const step = 10 ** -digits;
  if (Number(text) === 100 && share < 1) return `>${(100 - step).toFixed(digits)}%`;
  return Number(text) === 0 && share > 0 ? `<${step.toFixed(digits)}%` : `${text}%`;
}

function startMatrices() {
  const select = document.getElementById("matrix-shows");
  select?.addEventListener("change", () => {
    for (const cell of all("#matrix td[data-n]")) {
      const table = cell.closest("table");
      const margin = select.value === "row_shares" ? cell.parentElement : table.rows[1].cells[cell.cellIndex];
      const share = percent(cell.dataset.n / margin.dataset.total, table.matches(".small") ? 1 : 0);
      cell.dataset.count ??= cell.firstChild.textContent;
      cell.firstChild.textContent = select.value === "counts" ? cell.dataset.count : share;
    }
  });
}
