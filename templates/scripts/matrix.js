// Confusion matrices: counts or shares, and the chosen class. `render/sections/matrix` lays out the same at first,
// and hands over the shades and the margins. `tests/render/test_scripts_agree.py` holds the rest to it.
// A cell is { truth, predicted, count, step }, with classes by index. One index past the last class means none.

const NEIGHBOURS = 6; // classes that an excerpt takes in when another is chosen, that one included
const LISTED = 5;

const nameInMatrix = (index) => facts.tiny[index] ?? facts.classes[index];
const largestFirst = (cells) => [...cells].sort((a, b) => b.count - a.count);
const isConfusion = ({ truth, predicted }) => truth !== predicted && Math.max(truth, predicted) < facts.classes.length;

// Fills in a sentence with the commonest of some confusions. `side` is the field that holds the other class.
function describeConfusions(key, index, confusions, side) {
  const counted = largestFirst(confusions)
    .slice(0, LISTED)
    .map((cell) => say("script.counted", { name: quoted(nameInMatrix(cell[side])), count: amount(cell.count) }));
  return say(key, { label: quoted(nameInMatrix(index)), others: series(counted, confusions.length) });
}

// Says what a class is taken for, and what is taken for it.
function confusionsOf(cells, index) {
  const confusions = cells.filter(isConfusion);
  const missed = confusions.filter(({ truth }) => truth === index);
  const takenIn = confusions.filter(({ predicted }) => predicted === index);
  return sentences(
    describeConfusions(missed.length ? "script.taken_for" : "script.not_taken_for", index, missed, "predicted"),
    describeConfusions(takenIn.length ? "script.taken_as" : "script.not_taken_as", index, takenIn, "truth"),
  );
}

// A whole matrix, of which a table shows some classes.
class Counts {
  constructor(cells) {
    this.size = facts.classes.length + 1;
    this.cells = new Map();
    this.rowTotals = new Float64Array(this.size);
    this.columnTotals = new Float64Array(this.size);
    for (const cell of cells) {
      this.cells.set(cell.truth * this.size + cell.predicted, cell);
      this.rowTotals[cell.truth] += cell.count;
      this.columnTotals[cell.predicted] += cell.count;
    }
  }

  // A cell, if it is filled.
  at(truth, predicted) {
    return this.cells.get(truth * this.size + predicted);
  }
}

function squareOf(counts, truth, predicted) {
  const cell = counts.at(truth, predicted);
  if (!cell) return make("td", { className: "none" });
  const hue = truth === predicted ? "hit" : "miss";
  const square = make("td", { className: `${hue}${cell.step}`, textContent: amount(cell.count) });
  square.dataset.n = cell.count;
  return square;
}

// Gives a row and its column the name of a class. Where rows are numbered, the columns keep their numbers.
function nameClass(rowHead, columnHead, index) {
  const name = facts.classes[index];
  rowHead.firstChild.textContent = `${nameInMatrix(index)} `;
  rowHead.title = name;
  if (!rowHead.querySelector("i")) columnHead.textContent = name;
  rowHead.dataset.class = index;
  columnHead.dataset.class = index;
}

// Fills an excerpt of a large matrix with other classes.
function refill(table, cells, { recall, precision }, classes) {
  const counts = new Counts(cells);
  const columnHeads = all("thead [data-total]", table);
  const rows = [...table.tBodies[0].rows];
  const precisionRow = rows.at(-1);
  const noneRow = table.querySelector(".unfounded");
  classes.forEach((truth, place) => {
    const row = rows[place];
    const [rowHead, ...squares] = row.cells;
    nameClass(rowHead, columnHeads[place], truth);
    row.dataset.total = counts.rowTotals[truth];
    columnHeads[place].dataset.total = counts.columnTotals[truth];

    const recallCell = squares.at(-1);
    recallCell.textContent = recall[truth];
    precisionRow.cells[place + 1].textContent = precision[truth];
    noneRow?.cells[place + 1].replaceWith(squareOf(counts, facts.classes.length, truth));
    for (const column of columnHeads.keys()) {
      const predicted = classes[column] ?? facts.classes.length;
      squares[column].replaceWith(squareOf(counts, truth, predicted));
    }
  });
}

// A cell's count as a share of its row or of its column.
function shareText(cell, ofRow) {
  const table = cell.closest("table");
  const margin = ofRow ? cell.parentElement : table.rows[1].cells[cell.cellIndex];
  return percent(cell.dataset.n / margin.dataset.total, table.matches(".small") ? 1 : 0);
}

function showShares() {
  const select = document.getElementById("matrix-shows");
  select.value = state.get("cells");
  select.value ||= "counts";
  const showsCounts = select.value === "counts";
  const ofRow = select.value === "row_shares";
  for (const cell of all("#matrix td[data-n]")) {
    cell.firstChild.textContent = showsCounts ? amount(Number(cell.dataset.n)) : shareText(cell, ofRow);
  }
}

const classesShown = (table) => all("tbody [data-class]", table).map((head) => Number(head.dataset.class));

// The classes of an excerpt that holds the chosen one. If it is new, it and those most confused with it come first.
function excerptWith(chosen, cells, firstExcerpt) {
  if (firstExcerpt.includes(chosen)) return firstExcerpt;
  const confusions = cells.filter((cell) => isConfusion(cell) && (cell.truth === chosen || cell.predicted === chosen));
  const others = largestFirst(confusions).map(({ truth, predicted }) => (truth === chosen ? predicted : truth));
  const leading = [chosen, ...others].slice(0, NEIGHBOURS);
  return [...new Set([...leading, ...firstExcerpt])].slice(0, firstExcerpt.length);
}

// Marks the row and the column of a class.
function crossClass(table, index) {
  for (const cell of all(".crossed", table)) cell.classList.remove("crossed");
  const place = classesShown(table).indexOf(index);
  if (place < 0) return;
  const classRows = [...table.tBodies[0].rows].slice(0, -1);
  const inRow = all("td:not(.margin)", classRows[place]);
  const inColumn = classRows.map((row) => row.cells[place + 1]);
  for (const cell of [...inRow, ...inColumn]) cell.classList.add("crossed");
}

function startMatrix(figure) {
  const table = figure.querySelector("table");
  const sentence = figure.parentElement.querySelector(".of-class");
  const firstSentence = sentence.textContent;
  const firstExcerpt = classesShown(table);
  const stored = facts.matrices?.[figure.dataset.model]; // The page may have had no room for it.
  const unpacked = ([truth, predicted, count], at) => ({ truth, predicted, count, step: stored.steps?.[at] });
  const cells = stored?.cells.map(unpacked);
  watch(["class"], () => {
    const chosen = chosenClass();
    if (cells && firstExcerpt.length < facts.classes.length) {
      const excerpt = excerptWith(chosen, cells, firstExcerpt);
      if (excerpt.join() !== classesShown(table).join()) refill(table, cells, stored, excerpt);
    }
    if (cells) sentence.textContent = confusionsOf(cells, chosen);
    else sentence.textContent = chosen === facts.class ? firstSentence : say("script.no_cells");
    crossClass(table, chosen);
  });
}

function startMatrices() {
  const select = document.getElementById("matrix-shows");
  if (!select) return;
  if (facts.classes) all("#matrix figure[data-model]").forEach(startMatrix);
  select.addEventListener("change", () => choose({ cells: select.value === "counts" ? null : select.value }, select));
  watch(["cells", "class"], showShares);
}
