// The threshold controls. They look up exact counts that the report holds, so nothing is interpolated.

let explored = null;

// The shortest decimal that lies above `below` and not above the threshold.
function shortened(threshold, below) {
  for (let places = 2; places <= 15; places++) {
    const nearest = Number(threshold.toFixed(places));
    const floor = nearest <= threshold ? nearest : Number((nearest - 10 ** -places).toFixed(places));
    if (floor > below && floor <= threshold) return floor;
  }
  return threshold;
}

function unpacked({ counts, steps }) {
  let sum = 0;
  return counts ?? steps.toReversed().map((step) => (sum += step)).reverse();
}

// Gathers the stops of the class on show, and each model's counts at ascending thresholds.
function exploration() {
  const variant = variantOf(payload.figures.find(({ kind }) => kind === "pr"));
  if (explored?.variant === variant) return explored;
  const [grid] = payload.data[`grid:${variant}`] ?? [];
  const curves = payload.data[`curves:${variant}`] ?? [];
  const models = curves.map(({ m, P, N, ...curve }) => {
    const counts = grid?.counts.find((each) => each.m === m);
    const listed = (thresholds, { tp, fp }) => thresholds.map((t, at) => ({ t, tp: tp[at], fp: fp[at] }));
    const known = counts ? listed(grid.thresholds, { tp: unpacked(counts.tp), fp: unpacked(counts.fp) }) : [];
    if (!grid?.complete) known.push(...listed(curve.t, curve).slice(1), ...(grid?.points.filter((point) => point.m === m) ?? []));
    return { m, P, N, known: known.sort((a, b) => a.t - b.t) };
  });
  // A stop needs every model's counts. Without a grid, the others are shown at their nearest.
  const shared = grid && models.length > 1 ? [...grid.thresholds, ...grid.points.map(({ t }) => t)] : null;
  const stops = [...new Set(shared ?? models.flatMap(({ known }) => known.map(({ t }) => t)))].sort((a, b) => a - b);
  const start = grid ? grid.thresholds[grid.start] : stops[0] >= 0 && stops.at(-1) <= 1 ? 0.5 : stops[stops.length >> 1] ?? 0;
  return (explored = { variant, models, stops, start, complete: Boolean(grid?.complete) });
}

function chosenThreshold() {
  const value = typed(state.get("t"));
  return Number.isNaN(value) ? exploration().start : value;
}

// Where every score is a stop, a stop stands for all thresholds down to the one before it.
function shownThreshold(threshold) {
  const { stops, complete } = exploration();
  return complete ? shortened(threshold, stops.findLast((stop) => stop < threshold) ?? -Infinity) : threshold;
}

// The counts at a threshold. If the report cannot tell them, those of the nearest that it can, which `t` then says.
function countsAt({ P, N, known }, t) {
  const above = known.find((point) => point.t >= t);
  const below = known.findLast((point) => point.t < t);
  const [higher, lower] = [above ?? { tp: 0, fp: 0 }, below ?? { tp: P, fp: N }];
  if (above?.t === t || exploration().complete || (higher.tp === lower.tp && higher.fp === lower.fp)) return { ...higher, t };
  return !below || (above && above.t - t <= t - below.t) ? above : below;
}

const chosenCosts = () => ["fp", "fn"].map((key, at) => chosenNumber(key, facts.costs[at]));
const costOf = ({ P }, { tp, fp }) => chosenCosts()[0] * fp + chosenCosts()[1] * Math.max(0, P - tp);
const fScore = (tp, fp, positives, beta) => ((1 + beta ** 2) * tp) / (tp + fp + beta ** 2 * positives);

function readingsOf(model, point) {
  const [{ P, N }, { tp, fp }] = [model, point];
  const counts = { tp, fp, fn: Math.max(0, P - tp), tn: Math.max(0, N - fp), cost: costOf(model, point) };
  const rates = { precision: tp / (tp + fp), recall: tp / P, fpr: fp / N, f: fScore(tp, fp, P, chosenBeta()) };
  const texts = (values, format) => Object.entries(values).map(([name, value]) => [name, format(value)]);
  return Object.fromEntries([...texts(counts, amount), ...texts(rates, rate)]);
}

// The highest threshold of the best merit. Flagging nothing has no threshold.
function bestOf(model, merit) {
  const candidates = [...model.known.filter(({ tp, fp }) => tp + fp > 0), { t: null, tp: 0, fp: 0 }];
  return candidates.map((point) => ({ ...point, merit: merit(point) })).reduce((best, point) => (point.merit >= best.merit - 1e-12 ? point : best));
}

function thresholdButton(t) {
  if (t === null) return say("script.flag_none");
  const button = make("button", { type: "button", className: "link", textContent: exact(t) });
  button.addEventListener("click", () => choose({ t }, document.getElementById("threshold")));
  return button;
}

function eachRow(table, show) {
  for (const row of all(`${table} [data-model]`)) {
    const model = exploration().models.find(({ m }) => m === Number(row.dataset.model));
    row.hidden = !model || hiddenModels().includes(model.m);
    if (model) show(row, model);
  }
}

function showReadings() {
  const t = chosenThreshold();
  let isNear = false;
  payload.data.cursor = [];
  eachRow("#readings", (row, model) => {
    const point = countsAt(model, t);
    const texts = readingsOf(model, point);
    all("[data-reading]", row).forEach((cell) => (cell.textContent = texts[cell.dataset.reading]));
    row.querySelector("small").textContent = point.t === t ? "" : say("script.at", { threshold: exact(point.t) });
    isNear ||= point.t !== t && !row.hidden;
    payload.data.cursor.push({ m: model.m, P: model.P, N: model.N, tp: point.tp, fp: point.fp });
  });
  document.getElementById("near").hidden = !isNear;
  for (const chart of charts.filter(({ figure }) => isCurve(figure.kind))) {
    adjust(chart, (view) => view.data("cursor", rowsOf(chart, "cursor")));
  }
}

function showBest() {
  const [[falseAlarm, miss], beta] = [chosenCosts(), chosenBeta()];
  eachRow("#best", (row, model) => {
    const cheapest = bestOf(model, ({ tp, fp }) => -(falseAlarm * fp + miss * Math.max(0, model.P - tp)));
    const best = bestOf(model, ({ tp, fp }) => fScore(tp, fp, model.P, beta));
    const button = ({ t }) => thresholdButton(t === null ? t : shownThreshold(t));
    const contents = [amount(Math.abs(cheapest.merit)), button(cheapest), rate(best.merit), button(best)];
    all("td", row).forEach((cell, at) => cell.replaceChildren(contents[at]));
  });
}

function startExplorer() {
  const slider = document.getElementById("slider");
  if (!slider) return;
  const ofClass = ["class", "average"];
  slider.addEventListener("input", () => choose({ t: shownThreshold(exploration().stops[slider.valueAsNumber]) }, slider, true));
  watch(["t", ...ofClass], () => {
    const [{ stops }, t] = [exploration(), chosenThreshold()];
    const at = stops.findIndex((stop) => stop >= t);
    slider.max = Math.max(0, stops.length - 1);
    slider.value = at < 0 ? slider.max : at;
    slider.setAttribute("aria-valuetext", exact(t));
  });
  bindNumber(document.getElementById("cut"), "t", chosenThreshold, -Infinity, ofClass);
  ["fp", "fn"].forEach((key, at) => bindNumber(document.getElementById(`cost-${key}`), key, () => chosenCosts()[at], 0));
  watch(["t", "fp", "fn", "beta", "hide", ...ofClass], showReadings);
  watch(["fp", "fn", "beta", "hide", ...ofClass], showBest);
  all("[data-threshold]").forEach((cell) => cell.replaceChildren(thresholdButton(Number(cell.dataset.threshold))));
  watch(ofClass, () => all("[data-points]").forEach((pane) => (pane.hidden = pane.dataset.points !== exploration().variant)));
}
