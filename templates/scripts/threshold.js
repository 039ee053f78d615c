// The threshold controls. They look up exact counts that the report holds, so nothing is interpolated.
// A point is { t, tp, fp }: a threshold and its counts. A model is { m, P, N, known }: its index, its numbers of
// positives and of negatives, and its known points by ascending threshold. Entities have no N.
// A stop is a position of the slider.

const CLASS_KEYS = ["class", "average"];
const MOST_PLACES = 15; // that a float holds
const MERIT_TOLERANCE = 1e-12;

let lastExploration = null;

// The shortest decimal that lies above `below` and not above the threshold.
function shortened(threshold, below) {
  for (let places = 2; places <= MOST_PLACES; places++) {
    let roundedDown = Number(threshold.toFixed(places));
    if (roundedDown > threshold) roundedDown = Number((roundedDown - 10 ** -places).toFixed(places));
    if (roundedDown > below && roundedDown <= threshold) return roundedDown;
  }
  return threshold;
}

// Counts come either as they are, or as steps that add up from the highest threshold down.
function unpacked({ counts, steps }) {
  if (counts) return counts;
  let sum = 0;
  const fromHighest = steps.toReversed().map((step) => (sum += step));
  return fromHighest.reverse();
}

const zipPoints = (thresholds, tp, fp) => thresholds.map((t, index) => ({ t, tp: tp[index], fp: fp[index] }));

// A model's points: those of the grid, and unless that has every score, its curve's and its operating points.
function knownPoints(curve, grid) {
  const counts = grid?.counts.find(({ m }) => m === curve.m);
  const points = counts ? zipPoints(grid.thresholds, unpacked(counts.tp), unpacked(counts.fp)) : [];
  if (!grid?.complete) {
    const ofCurve = zipPoints(curve.t, curve.tp, curve.fp).slice(1); // The first flags nothing.
    const operatingPoints = grid?.points.filter(({ m }) => m === curve.m) ?? [];
    points.push(...ofCurve, ...operatingPoints);
  }
  return points.sort((a, b) => a.t - b.t);
}

// A stop needs every model's counts. Without a grid, the others are shown at their nearest.
function stopsOf(models, grid) {
  let thresholds;
  if (grid && models.length > 1) thresholds = [...grid.thresholds, ...grid.points.map(({ t }) => t)];
  else thresholds = models.flatMap(({ known }) => known.map(({ t }) => t));
  return [...new Set(thresholds)].sort((a, b) => a - b);
}

function firstThreshold(stops, grid) {
  if (grid) return grid.thresholds[grid.start];
  const areProbabilities = stops[0] >= 0 && stops.at(-1) <= 1;
  if (areProbabilities) return 0.5;
  return stops[Math.floor(stops.length / 2)] ?? 0;
}

// Gathers the models and the stops of the class on show.
function exploration() {
  const variant = variantOf(payload.figures.find(({ kind }) => kind === "pr"));
  if (lastExploration?.variant === variant) return lastExploration;
  const [grid] = payload.data[`grid:${variant}`] ?? [];
  const curves = payload.data[`curves:${variant}`] ?? [];
  const models = curves.map((curve) => ({ m: curve.m, P: curve.P, N: curve.N, known: knownPoints(curve, grid) }));
  const stops = stopsOf(models, grid);
  lastExploration = { variant, models, stops, start: firstThreshold(stops, grid), complete: Boolean(grid?.complete) };
  return lastExploration;
}

function chosenThreshold() {
  const value = typed(state.get("t"));
  return Number.isNaN(value) ? exploration().start : value;
}

// Where every score is a stop, a stop stands for all thresholds down to the one before it.
function shownThreshold(threshold) {
  const { stops, complete } = exploration();
  if (!complete) return threshold;
  const stopBelow = stops.findLast((stop) => stop < threshold) ?? -Infinity;
  return shortened(threshold, stopBelow);
}

// The counts at a threshold. If the report cannot tell them, those of the nearest that it can, which `t` then says.
function countsAt({ P, N, known }, t) {
  const above = known.find((point) => point.t >= t);
  const below = known.findLast((point) => point.t < t);
  const fewest = above ?? { tp: 0, fp: 0 };
  const everyRow = N === undefined ? known[0] : { tp: P, fp: N }; // Some entities are found at no threshold.
  const most = below ?? everyRow;
  const hasNoRowBetween = fewest.tp === most.tp && fewest.fp === most.fp;
  if (above?.t === t || exploration().complete || hasNoRowBetween) return { ...fewest, t };
  if (!above || !below) return above ?? below;
  return above.t - t <= t - below.t ? above : below;
}

const falseAlarmCost = () => chosenNumber("fp", facts.costs[0]);
const missCost = () => chosenNumber("fn", facts.costs[1]);
const missesOf = (model, point) => Math.max(0, model.P - point.tp);
const fScore = (tp, fp, positives, beta) => ((1 + beta ** 2) * tp) / (tp + fp + beta ** 2 * positives);

// Returns a function that gives a point's cost, at the prices that are chosen.
function costFunction(model) {
  const ofFalseAlarm = falseAlarmCost();
  const ofMiss = missCost();
  return (point) => ofFalseAlarm * point.fp + ofMiss * missesOf(model, point);
}

// The texts of a model's row in the table of readings.
function readingsOf(model, point) {
  const { P, N } = model;
  const { tp, fp } = point;
  const costOf = costFunction(model);
  return {
    tp: amount(tp),
    fp: amount(fp),
    fn: amount(missesOf(model, point)),
    tn: amount(Math.max(0, N - fp)),
    cost: amount(costOf(point)),
    precision: rate(tp / (tp + fp)),
    recall: rate(tp / P),
    fpr: rate(fp / N),
    f: rate(fScore(tp, fp, P, chosenBeta())),
  };
}

// The point of the best merit; of equal ones, that of the highest threshold. Flagging nothing has no threshold.
function bestPoint(model, meritOf) {
  const flagNothing = { t: null, tp: 0, fp: 0 };
  const candidates = [...model.known.filter(({ tp, fp }) => tp + fp > 0), flagNothing];
  let best = null;
  for (const point of candidates) {
    const merit = meritOf(point);
    if (!best || merit >= best.merit - MERIT_TOLERANCE) best = { ...point, merit };
  }
  return best;
}

function thresholdButton(t) {
  const button = make("button", { type: "button", className: "link", textContent: exact(t) });
  button.addEventListener("click", () => choose({ t }, document.getElementById("threshold")));
  return button;
}

const thresholdOf = ({ t }) => (t === null ? say("script.flag_none") : thresholdButton(shownThreshold(t)));

// Calls `show` for each row of a table whose model has a curve, and hides the rows that are not wanted.
function forEachModelRow(table, show) {
  for (const row of all(`${table} [data-model]`)) {
    const model = exploration().models.find(({ m }) => m === Number(row.dataset.model));
    row.hidden = !model || isHidden(model.m);
    if (model) show(row, model);
  }
}

// Shows each model's counts and rates at the chosen threshold, and moves the marker on the curves there.
function showReadings() {
  const t = chosenThreshold();
  let isAnyOnlyNear = false;
  payload.data.cursor = [];
  forEachModelRow("#readings", (row, model) => {
    const point = countsAt(model, t);
    const texts = readingsOf(model, point);
    for (const cell of all("[data-reading]", row)) cell.textContent = texts[cell.dataset.reading];
    const isOnlyNear = point.t !== t;
    row.querySelector("small").textContent = isOnlyNear ? say("script.at", { threshold: exact(point.t) }) : "";
    if (isOnlyNear && !row.hidden) isAnyOnlyNear = true;
    payload.data.cursor.push({ m: model.m, P: model.P, N: model.N, tp: point.tp, fp: point.fp });
  });
  if (isPooled() && "coverage" in facts) payload.data.cursor = []; // `abstaining.js` then hides these controls.
  document.getElementById("near").hidden = !isAnyOnlyNear;
  for (const chart of charts.filter(({ figure }) => isCurve(figure.kind))) {
    adjust(chart, (view) => view.data("cursor", rowsOf(chart, "cursor")));
  }
}

// Shows each model's lowest cost and its best Fβ, each with its threshold.
function showBest() {
  const beta = chosenBeta();
  forEachModelRow("#best", (row, model) => {
    const costOf = costFunction(model);
    const cheapest = bestPoint(model, (point) => -costOf(point));
    const bestF = bestPoint(model, ({ tp, fp }) => fScore(tp, fp, model.P, beta));
    const contents = [amount(costOf(cheapest)), thresholdOf(cheapest), rate(bestF.merit), thresholdOf(bestF)];
    all("td", row).forEach((cell, column) => cell.replaceChildren(contents[column]));
  });
}

function startSlider(slider) {
  slider.addEventListener("input", () => {
    const stop = exploration().stops[slider.valueAsNumber];
    choose({ t: shownThreshold(stop) }, slider, true);
  });
  watch(["t", ...CLASS_KEYS], () => {
    const { stops } = exploration();
    const t = chosenThreshold();
    const position = stops.findIndex((stop) => stop >= t);
    slider.max = Math.max(0, stops.length - 1);
    slider.value = position < 0 ? slider.max : position;
    slider.setAttribute("aria-valuetext", exact(t));
  });
}

function showOperatingPoints() {
  for (const pane of all("[data-points]")) pane.hidden = pane.dataset.points !== exploration().variant;
}

function startExplorer() {
  const slider = document.getElementById("slider");
  if (!slider) return;
  startSlider(slider);
  bindNumber(document.getElementById("cut"), "t", chosenThreshold, -LARGEST_NUMBER, CLASS_KEYS);
  bindNumber(document.getElementById("cost-fp"), "fp", falseAlarmCost, 0);
  bindNumber(document.getElementById("cost-fn"), "fn", missCost, 0);
  watch(["t", "fp", "fn", "beta", "hide", ...CLASS_KEYS], showReadings);
  watch(["fp", "fn", "beta", "hide", ...CLASS_KEYS], showBest);
  for (const cell of all("[data-threshold]")) cell.replaceChildren(thresholdButton(Number(cell.dataset.threshold)));
  watch(CLASS_KEYS, showOperatingPoints);
}
