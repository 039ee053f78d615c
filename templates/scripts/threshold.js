// The threshold slider. It is an index into exact counts, so nothing is interpolated.

function decimal(value, digits) {
  if (Number.isNaN(value)) return "–";
  const text = value.toFixed(digits);
  const step = 10 ** -digits;
  if (Number(text) === 1 && value < 1) return `>${(1 - step).toFixed(digits)}`;
  return Number(text) === 0 && value > 0 ? `<${step.toFixed(digits)}` : text;
}

function amount(value) {
  return value.toLocaleString("en", value >= 10 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 3 });
}

function metricsAt(grid, { P, N, tp, fp }) {
  const fn = Math.max(0, P - tp);
  const result = { tp: amount(tp), fp: amount(fp), fn: amount(fn), tn: amount(Math.max(0, N - fp)) };
  result.precision = decimal(tp / (tp + fp), grid.digits);
  result.recall = decimal(tp / P, grid.digits);
  for (const [name, beta] of Object.entries(grid.betas)) {
    result[name] = decimal(((1 + beta ** 2) * tp) / (tp + fp + beta ** 2 * P), grid.digits);
  }
  result.cost = amount(grid.costs[0] * fp + grid.costs[1] * fn);
  return result;
}

function startExplorer() {
  const explorer = document.getElementById("explorer");
  if (!explorer) return;
  const slider = explorer.querySelector('input[type="range"]');
  let grid;

  function move() {
    const at = slider.valueAsNumber;
    const text = String(grid.thresholds[at]).replace(/^-/, "−");
    explorer.querySelector("output").textContent = text;
    slider.setAttribute("aria-valuetext", text);
    payload.data.cursor = grid.counts.map((counts) => ({ ...counts, tp: counts.tp[at], fp: counts.fp[at] }));
    for (const card of all(".card", explorer)) {
      const point = payload.data.cursor.find((counts) => counts.m === Number(card.dataset.card));
      const shown = point && metricsAt(grid, point);
      all("[data-reading]", card).forEach((node) => (node.textContent = shown ? shown[node.dataset.reading] : "–"));
    }
    replaceRows(explorer, "marks");
  }

  function choose() {
    [grid] = payload.data[`grid:${chartsIn(explorer)[0].variant}`];
    slider.max = grid.thresholds.length - 1;
    slider.value = grid.start;
    move();
  }

  slider.addEventListener("input", move);
  explorer.addEventListener("picked", choose);
  choose();
}
