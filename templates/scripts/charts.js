// Draws each chart when it is scrolled to, and again when a choice changes it.

const charts = [];

function variantOf({ kind, follows, variant, data }) {
  const has = (choice) => Object.values(data)[0].replace("{}", choice) in payload.data;
  if (follows === "class" && facts.classes) {
    return state.get("average") === "micro" && isCurve(kind) && has("micro") ? "micro" : String(chosenClass());
  }
  return follows && state.has(follows) && has(state.get(follows)) ? state.get(follows) : variant;
}

const isCurve = (kind) => kind === "pr" || kind === "roc";
const isLogarithmic = (chart) => chart.figure.kind === "roc" && state.has("log");

function rowsOf(chart, name) {
  const rows = payload.data[chart.figure.data[name].replace("{}", chart.variant)] ?? [];
  return rows.map((row) => ({ ...payload.styles[row.m], ...row }));
}

function wordsOf({ figure, variant }) {
  const [title, caption, entries] = payload.words[`${figure.kind}:${variant}`] ?? (figure.variant === variant ? figure.words : []);
  return title ? { title, caption, entries } : null;
}

// On a phone, labels get about a third of the chart. They are cut by characters, so no emoji is split.
function fitted(names, width) {
  const cut = names.map((name) => {
    const chars = [...name];
    const most = Math.floor(width / (/[^\x00-\u2fff]/.test(name) ? 30 : 17));
    return width > 520 || chars.length <= most ? name : [...chars.slice(0, most >> 1), "…", ...chars.slice(-(most >> 1))].join("");
  });
  return new Set(cut).size === new Set(names).size ? cut : names;
}

function parametersOf(chart) {
  const settings = { names: fitted(chart.figure.names, chart.width), hidden: hiddenModels(), showsBands: state.has("bands") };
  return isCurve(chart.figure.kind) ? { ...settings, ...rangesOf(chart) } : settings;
}

async function drawNow(chart) {
  const { element, figure } = chart;
  const plot = element.querySelector(".plot");
  chart.view?.finalize();
  chart.view = null;
  stopReading(chart);
  if (!wordsOf(chart) || !element.clientWidth) return plot.replaceChildren();
  const spec = structuredClone(specs[isLogarithmic(chart) ? "roc_log" : figure.kind]);
  const datasets = Object.fromEntries(Object.keys(figure.data).map((name) => [name, rowsOf(chart, name)]));
  const { variant } = chart;
  chart.width = element.clientWidth;
  Object.assign(spec, { width: chart.width, height: figure.height, datasets: { ...spec.datasets, ...datasets } });
  spec.config.font = getComputedStyle(element).fontFamily;
  const parameters = parametersOf(chart);
  spec.params.forEach((param) => (param.value = parameters[param.name] ?? param.value));
  // With `ast`, Vega interprets its expressions, which the page's policy would not let it compile.
  const options = { ast: true, actions: false, tooltip: false, hover: false, defaultStyle: false, renderer: "svg" };
  chart.view = (await window.vegaEmbed(plot, spec, options)).view;
  ["role", "aria-label", "aria-roledescription"].forEach((name) => plot.removeAttribute(name));
  element.dataset.drawn = variant;
}

// One step at a time for each chart, so that a quick hand cannot leave an older drawing on top.
function queue(chart, step) {
  chart.pending = chart.pending.then(step).catch((error) => console.error(error));
  return chart.pending;
}

function draw(chart) {
  chart.wanted = true;
  return queue(chart, () => drawNow(chart));
}

// Changes a chart that is already drawn, which is many times quicker than drawing it anew.
function adjust(chart, change) {
  return queue(chart, () => chart.view && change(chart.view).runAsync());
}

function showVariant(chart) {
  const variant = variantOf(chart.figure);
  const look = `${variant} ${isLogarithmic(chart)} ${chart.figure.has_legend && hiddenModels()}`;
  if (look === chart.look) return;
  Object.assign(chart, { variant, look });
  const figure = chart.element.closest("figure");
  const { title, caption } = wordsOf(chart) ?? { title: quoted(className(variant)), caption: say("script.no_curves") };
  figure.querySelector(".figure-title").textContent = title;
  figure.querySelector(".shows").textContent = caption;
  chart.element.setAttribute("aria-label", title);
  if (chart.wanted) draw(chart);
}

function startLegends() {
  for (const button of all(".legend button")) {
    const model = Number(button.dataset.model);
    button.addEventListener("click", () => {
      const others = hiddenModels().filter((each) => each !== model);
      const isShown = !hiddenModels().includes(model);
      if (isShown && all('[aria-pressed="true"]', button.parentElement).length === 1) return;
      choose({ hide: (isShown ? [...others, model] : others).join() }, button);
    });
    watch(["hide"], () => button.setAttribute("aria-pressed", !hiddenModels().includes(model)));
  }
}

function startCharts() {
  const nearby = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      const chart = charts.find(({ element }) => element === target);
      if (!chart.view) draw(chart);
    }
  }, { rootMargin: "400px" });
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
    timer = setTimeout(() => charts.filter((chart) => chart.view && chart.width !== chart.element.clientWidth).forEach(draw), 150);
  });
  startLegends();
}
