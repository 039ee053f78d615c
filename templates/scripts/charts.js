// Draws each chart when it is scrolled to, and again when a choice changes it.
// A chart is { element, figure, variant, view, ... }: see `Figure` in `reportgen/render/charts/figure.py`. Its `view`
// is Vega's, once it is drawn.

const WIDEST_PHONE = 520;
const RESIZE_PAUSE_MS = 150;
const charts = [];

const isCurve = (kind) => kind === "pr" || kind === "roc";
const isLogarithmic = (chart) => chart.figure.kind === "roc" && state.has("log");

// The class, model or metric that a figure shows under the reader's choices.
function variantOf({ kind, follows, variant, data }) {
  const [mainKey] = Object.values(data);
  const hasData = (choice) => mainKey.replace("{}", () => choice) in payload.data;
  if (follows === "class" && facts.classes) {
    const showsMicro = isPooled() && isCurve(kind) && hasData("micro");
    return showsMicro ? "micro" : String(chosenClass());
  }
  if (follows && state.has(follows) && hasData(state.get(follows))) return state.get(follows);
  return variant;
}

// The rows of one of a chart's data sets, each with its model's style.
function rowsOf(chart, name) {
  const key = chart.figure.data[name].replace("{}", () => chart.variant); // A class may be named "$&".
  const rows = payload.data[key] ?? [];
  const aboutRuns = payload.data[`about:${chart.figure.follows}`]; // A site's index says this once for each run.
  return rows.map((row) => ({ ...payload.styles[row.m], ...aboutRuns?.[row.order], ...row }));
}

// The models that a chart draws, in the order of its data.
function shownModels(chart) {
  const [mainData] = Object.keys(chart.figure.data);
  const models = new Set(rowsOf(chart, mainData).map((row) => row.m));
  return [...models].filter((model) => !isHidden(model));
}

// A caption for when the usual one speaks of a hidden model: the next model's, or else the entries of those on show.
function captionOfShown(chart, entries, standIns) {
  const standIn = standIns.find(([model]) => !isHidden(model));
  if (standIn) return standIn[1];
  const withEntries = shownModels(chart).filter((model) => model in entries);
  const items = withEntries.map((m) => say("script.counted", { name: payload.styles[m].name, count: entries[m] }));
  return items.length > 0 ? say("script.drawn", { models: series(items) }) : "";
}

// What is said of the variant and the models on show; null if the page does not have that variant.
function wordsOf(chart) {
  const { figure, variant } = chart;
  const ownWords = figure.variant === variant ? figure.words : [];
  const [title, caption, entries, about, standIns] = payload.words[`${figure.kind}:${variant}`] ?? ownWords;
  if (!title) return null;
  const speaksOfHidden = figure.has_legend && about?.some(isHidden);
  return { title, entries, caption: speaksOfHidden ? captionOfShown(chart, entries, standIns) : caption };
}

// Cuts a label in the middle, to about a third of the chart. It is cut by characters, so no emoji is split.
function cutToFit(name, chartWidth) {
  const hasWideCharacters = /[^\x00-\u2fff]/.test(name);
  const most = Math.floor(chartWidth / (hasWideCharacters ? 30 : 17));
  if ([...name].length <= most) return name;
  const half = Math.floor(most / 2);
  const parts = name.split("…"); // A name that is already cut loses more at the same place.
  return [...[...parts[0]].slice(0, half), "…", ...[...parts.at(-1)].slice(-half)].join("");
}

// On a phone, labels are cut, unless two would then look alike.
function fittedNames(names, chartWidth) {
  if (chartWidth > WIDEST_PHONE) return names;
  const cut = names.map((name) => cutToFit(name, chartWidth));
  return new Set(cut).size === new Set(names).size ? cut : names;
}

// The values of `_PARAMETERS` in `reportgen/render/charts/kinds.py`.
function parametersOf(chart) {
  const parameters = {
    names: fittedNames(chart.figure.names, chart.width),
    hidden: hiddenModels(),
    showsBands: state.has("bands"),
  };
  return isCurve(chart.figure.kind) ? { ...parameters, ...rangesOf(chart) } : parameters;
}

// Fills a chart's skeleton with its size, its data and its parameters.
function specificationOf(chart) {
  const { element, figure } = chart;
  const spec = structuredClone(specs[isLogarithmic(chart) ? "roc_log" : figure.kind]);
  spec.width = chart.width;
  spec.height = figure.height;
  spec.config.font = getComputedStyle(element).fontFamily;
  spec.datasets ??= {};
  for (const name of Object.keys(figure.data)) spec.datasets[name] = rowsOf(chart, name);
  const parameters = parametersOf(chart);
  for (const parameter of spec.params) parameter.value = parameters[parameter.name] ?? parameter.value;
  return spec;
}

async function drawNow(chart) {
  const { element, variant } = chart;
  const plot = element.querySelector(".plot");
  chart.view?.finalize();
  chart.view = null;
  stopReading(chart);
  if (!wordsOf(chart) || !element.clientWidth) {
    plot.replaceChildren();
    return;
  }
  chart.width = element.clientWidth;
  // With `ast`, Vega interprets its expressions, which the page's policy would not let it compile.
  const options = { ast: true, actions: false, tooltip: false, hover: false, defaultStyle: false, renderer: "svg" };
  const embedded = await window.vegaEmbed(plot, specificationOf(chart), options);
  chart.view = embedded.view;
  for (const name of ["role", "aria-label", "aria-roledescription"]) plot.removeAttribute(name);
  element.dataset.drawn = variant;
}

// One step at a time for each chart, so that a quick hand cannot leave an older drawing on top.
function queue(chart, step) {
  chart.pending = chart.pending.then(step).catch((error) => console.error(error));
  return chart.pending;
}

function draw(chart) {
  chart.isWanted = true;
  return queue(chart, () => drawNow(chart));
}

// Changes a chart that is already drawn, which is many times quicker than drawing it anew.
function adjust(chart, change) {
  return queue(chart, async () => {
    if (!chart.view) return;
    change(chart.view);
    await chart.view.runAsync();
  });
}

// Brings a chart's words, and its drawing if it has one, up to date with the reader's choices.
function showVariant(chart) {
  const variant = variantOf(chart.figure);
  const hidden = chart.figure.has_legend ? hiddenModels() : [];
  const appearance = `${variant} ${isLogarithmic(chart)} ${hidden}`;
  if (appearance === chart.appearance) return;
  chart.variant = variant;
  chart.appearance = appearance;

  const words = wordsOf(chart) ?? { title: quoted(className(variant)), caption: say("script.no_curves") };
  const figure = chart.element.closest("figure");
  figure.querySelector(".figure-title").textContent = words.title;
  figure.querySelector(".shows").textContent = words.caption;
  chart.element.setAttribute("aria-label", words.title);
  if (chart.isWanted) draw(chart);
}

// Shows or hides the model of a legend's button. The last one on show stays.
function toggleModel(button) {
  const model = Number(button.dataset.model);
  if (isHidden(model)) {
    const stillHidden = hiddenModels().filter((other) => other !== model);
    choose({ hide: stillHidden.join() }, button);
    return;
  }
  const isLastShown = all('[aria-pressed="true"]', button.parentElement).length === 1;
  if (!isLastShown) choose({ hide: [...hiddenModels(), model].join() }, button);
}

function startLegends() {
  for (const button of all(".legend button")) {
    button.addEventListener("click", () => toggleModel(button));
    watch(["hide"], () => button.setAttribute("aria-pressed", !isHidden(Number(button.dataset.model))));
  }
}

function drawThoseInSight(entries) {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    const chart = charts.find(({ element }) => element === target);
    if (!chart.view) draw(chart);
  }
}

function redrawThoseResized() {
  for (const chart of charts) {
    if (chart.view && chart.width !== chart.element.clientWidth) draw(chart);
  }
}

function startCharts() {
  const nearby = new IntersectionObserver(drawThoseInSight, { rootMargin: "400px" });
  for (const element of all(".chart")) {
    const chart = { element, figure: payload.figures[element.dataset.figure], pending: Promise.resolve() };
    charts.push(chart);
    watch([chart.figure.follows, "average", "hide", "log"], () => showVariant(chart));
    startReading(chart);
    if (isCurve(chart.figure.kind)) startZoom(chart);
    nearby.observe(element);
  }
  let timer;
  addEventListener("resize", () => {
    clearTimeout(timer);
    timer = setTimeout(redrawThoseResized, RESIZE_PAUSE_MS);
  });
  startLegends();
}
