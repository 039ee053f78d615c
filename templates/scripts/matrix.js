// Confusion matrices: counts or shares, and the chosen class. `render/sections/matrix.py` lays out the same at first.

const SHADES = 8;
const NEIGHBOURS = 6;
const LISTED = 5;

const largestFirst = (cells) => [...cells].sort((a, b) => b[2] - a[2]);

function confusionsOf(cells, at) {
  const texts = ["taken_for", "taken_as"].map((key, side) => {
    const errors = largestFirst(cells.filter((cell) => cell[side] === at && cell[1 - side] !== at && cell[1] < facts.classes.length));
    const counted = errors.slice(0, LISTED).map((cell) => say("script.counted", { name: quoted(className(cell[1 - side])), count: amount(cell[2]) }));
    return say(`script.${errors.length ? "" : "not_"}${key}`, { label: quoted(className(at)), others: series(counted, errors.length) });
  });
  return texts.join(say("join.sentences"));
}

// Fills an excerpt of a large matrix with other classes.
function refill(table, cells, shown) {
  const size = facts.classes.length;
  const totals = [new Float64Array(size + 1), new Float64Array(size + 1)];
  const counts = new Map(cells.map(([truth, pred, count]) => [truth * (size + 1) + pred, count]));
  cells.forEach((cell) => totals.forEach((total, side) => (total[cell[side]] += cell[2])));
  const worst = cells.reduce((most, [truth, pred, count]) => (truth === pred ? most : Math.max(most, count / totals[0][truth])), 0.25);
  const heads = all("thead [data-total]", table);
  const rows = [...table.tBodies[0].rows];
  shown.forEach((truth, place) => {
    const { cells: [name, ...squares], dataset } = rows[place];
    const hits = counts.get(truth * (size + 2)) ?? 0;
    name.firstChild.textContent = `${facts.tiny[truth] ?? facts.classes[truth]} `;
    name.title = facts.classes[truth];
    if (!name.querySelector("i")) heads[place].textContent = facts.classes[truth];
    name.dataset.class = heads[place].dataset.class = truth;
    [dataset.total, heads[place].dataset.total] = totals.map((total) => total[truth]);
    squares.at(-1).textContent = decimal(hits / totals[0][truth], 2);
    rows.at(-1).cells[place + 1].textContent = decimal(hits / totals[1][truth], 2);
    heads.forEach((_, column) => {
      const pred = shown[column] ?? size;
      const count = counts.get(truth * (size + 1) + pred);
      const depth = truth === pred ? count / totals[0][truth] : Math.sqrt(count / totals[0][truth] / worst);
      const className = count ? `${truth === pred ? "hit" : "miss"}${Math.max(1, Math.ceil(depth * SHADES))}` : "none";
      const square = make("td", { className, textContent: count ? amount(count) : "" });
      if (count) square.dataset.n = count;
      squares[column].replaceWith(square);
    });
  });
}

function showShares() {
  const select = document.getElementById("matrix-shows");
  select.value = state.get("cells");
  select.value ||= "counts";
  for (const cell of all("#matrix td[data-n]")) {
    const table = cell.closest("table");
    const margin = select.value === "row_shares" ? cell.parentElement : table.rows[1].cells[cell.cellIndex];
    const share = percent(cell.dataset.n / margin.dataset.total, table.matches(".small") ? 1 : 0);
    cell.firstChild.textContent = select.value === "counts" ? amount(Number(cell.dataset.n)) : share;
  }
}

function startMatrix(figure) {
  const table = figure.querySelector("table");
  const cells = facts.matrices?.[figure.dataset.model];
  const classesShown = () => all("tbody [data-class]", table).map((name) => Number(name.dataset.class));
  const atFirst = classesShown();
  watch(["class"], () => {
    const at = chosenClass();
    if (cells && atFirst.length < facts.classes.length) {
      const around = largestFirst(cells.filter(([truth, pred]) => (truth === at) !== (pred === at) && pred < facts.classes.length));
      const first = atFirst.includes(at) ? [] : [at, ...around.map(([truth, pred]) => truth + pred - at)].slice(0, NEIGHBOURS);
      const shown = [...new Set([...first, ...atFirst])].slice(0, atFirst.length);
      if (shown.join() !== classesShown().join()) refill(table, cells, shown);
    }
    const sentence = figure.parentElement.querySelector(".of-class");
    sentence.dataset.first ??= sentence.textContent;
    sentence.textContent = cells ? confusionsOf(cells, at) : at === facts.class ? sentence.dataset.first : say("script.no_cells");
    const place = classesShown().indexOf(at);
    all(".crossed", table).forEach((cell) => cell.classList.remove("crossed"));
    if (place < 0) return;
    const rows = [...table.tBodies[0].rows].slice(0, -1);
    [...all("td:not(.margin)", rows[place]), ...rows.map((row) => row.cells[place + 1])].forEach((cell) => cell.classList.add("crossed"));
  });
}

function startMatrices() {
  const select = document.getElementById("matrix-shows");
  if (!select) return;
  if (facts.classes) all("#matrix figure").forEach(startMatrix);
  select.addEventListener("change", () => choose({ cells: select.value === "counts" ? null : select.value }, select));
  watch(["cells", "class"], showShares);
}
