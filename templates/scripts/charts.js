// Draws each chart when it is scrolled to, and saves it as SVG or PNG.

const payload = JSON.parse(document.getElementById("payload").textContent);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const charts = new Map();

function rowsFor(chart) {
  const entries = Object.entries(chart.figure.data).map(([name, key]) => {
    const rows = payload.data[key.replace("{}", chart.variant)] ?? [];
    return [name, rows.map((row) => ({ ...payload.styles[row.m], ...row }))];
  });
  return Object.fromEntries(entries);
}

function hiddenModels(element) {
  const scope = element.closest(".linked");
  return scope ? all('.legend [aria-pressed="false"]', scope).map((button) => Number(button.dataset.model)) : [];
}

// On a phone, labels get about a third of the chart. They are cut by characters, so no emoji is split.
function fitted(name, width) {
  const chars = [...name];
  const most = Math.floor(width / (/[^\x00-\u2fff]/.test(name) ? 30 : 17));
  return width > 520 || chars.length <= most ? name : [...chars.slice(0, most >> 1), "…", ...chars.slice(-(most >> 1))].join("");
}

async function drawNow(chart) {
  const { element, figure } = chart;
  const spec = structuredClone(payload.specs[figure.kind]);
  chart.width = element.clientWidth;
  Object.assign(spec, { width: chart.width, height: figure.height, datasets: { ...spec.datasets, ...rowsFor(chart) } });
  spec.config.font = getComputedStyle(element).fontFamily;
  spec.params.find((param) => param.name === "names").value = figure.names.map((name) => fitted(name, chart.width));
  spec.params.find((param) => param.name === "hidden").value = hiddenModels(element);
  chart.view?.finalize();
  // With `ast`, Vega interprets its expressions, which the page's policy would not let it compile.
  chart.view = (await window.vegaEmbed(element, spec, { ast: true, actions: false, renderer: "svg" })).view;
  element.querySelector("svg").setAttribute("aria-hidden", "true");
  element.dataset.drawn = chart.variant;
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

const chartsIn = (scope) => all(".chart", scope).map((element) => charts.get(element));

function redraw(some) {
  some.filter((chart) => chart.wanted).forEach(draw);
}

function replaceRows(scope, name) {
  for (const chart of chartsIn(scope).filter((chart) => chart.wanted)) {
    queue(chart, () => chart.view.data(name, rowsFor(chart)[name]).runAsync());
  }
}

// A saved picture must stand alone: colours are resolved, and the legend is drawn in.
function standalone(element) {
  const original = element.querySelector("svg");
  const svg = original.cloneNode(true);
  const add = (parent, tag, attributes) => {
    const child = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    Object.entries(attributes).forEach(([name, value]) => child.setAttribute(name, value));
    return child;
  };
  const resolve = (from, to) => {
    const copies = all("*", to);
    all("*", from).forEach((node, at) => {
      for (const name of ["fill", "stroke"].filter((paint) => node.hasAttribute(paint))) {
        copies[at].setAttribute(name, getComputedStyle(node)[name]);
      }
    });
  };
  resolve(original, svg);
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
  const width = Number(svg.getAttribute("width"));
  let height = Number(svg.getAttribute("height"));
  const scope = element.matches(".histogram") ? null : element.closest(".linked");
  for (const button of scope ? all('.legend [aria-pressed="true"]', scope) : []) {
    const mark = button.querySelector("svg");
    const entry = add(svg, "g", { transform: `translate(44 ${height})` });
    entry.append(...mark.cloneNode(true).children);
    resolve(mark, entry);
    add(entry, "text", { x: 42, y: 10, fill: color, "font-size": 12, "font-family": fontFamily }).textContent = button.textContent;
    height += 18;
  }
  svg.setAttribute("height", height);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.prepend(add(svg, "rect", { width, height, fill: backgroundColor }));
  return { blob: new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }), width, height };
}

async function asPng({ blob, width, height }) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 3 * width, height: 3 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function save(button) {
  const [chart] = chartsIn(button.closest("figure"));
  await draw(chart);
  const picture = standalone(chart.element);
  const format = button.dataset.save.toLowerCase();
  const href = URL.createObjectURL(format === "png" ? await asPng(picture) : picture.blob);
  Object.assign(document.createElement("a"), { href, download: `${chart.figure.kind}.${format}` }).click();
}

function startCharts() {
  const nearby = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearby.unobserve(target);
      draw(charts.get(target));
    }
  }, { rootMargin: "400px" });
  for (const element of all(".chart")) {
    const figure = payload.figures[element.dataset.figure];
    charts.set(element, { element, figure, variant: figure.variant, pending: Promise.resolve() });
    nearby.observe(element);
  }
  let timer;
  addEventListener("resize", () => {
    clearTimeout(timer);
    timer = setTimeout(() => redraw([...charts.values()].filter((chart) => chart.width !== chart.element.clientWidth)), 150);
  });
  for (const button of all(".legend button")) {
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") === "false");
      redraw(chartsIn(button.closest(".linked")));
    });
  }
  all("[data-save]").forEach((button) => button.addEventListener("click", () => save(button)));
}
