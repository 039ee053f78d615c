// Saves a chart or a matrix as SVG or PNG. The picture stands alone: it has its title, its legend and its key.

const EDGE = 12;

function addShape(parent, tag, attributes, text) {
  const child = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries(attributes).forEach(([name, value]) => child.setAttribute(name, value));
  if (text) child.textContent = text;
  return child;
}

function resolved(colour) {
  const probe = document.body.appendChild(make("i", { style: `color: ${colour}` }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function wrapped(text, font, width) {
  const pen = Object.assign(make("canvas").getContext("2d"), { font });
  const lines = [""];
  for (const word of text.match(/[\u3000-\uffef][，。；：、）”]?|[^\s\u3000-\uffef]{1,40}\s*|\s+/g) ?? []) {
    if (lines.at(-1) && pen.measureText((lines.at(-1) + word).trimEnd()).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.map((line) => line.trim()).filter(Boolean);
}

// `drawing` is { group, width, height }, and `legend` lists { style, text }.
function framed(drawing, title, legend, key) {
  const { fontFamily, color, backgroundColor } = getComputedStyle(document.body);
  const width = Math.max(360, drawing.width) + 2 * EDGE;
  const svg = addShape(make("div"), "svg", { "font-family": fontFamily });
  const paper = addShape(svg, "rect", { width, fill: backgroundColor });
  let y = EDGE;
  const write = (text, size, fill, weight = 400, x = EDGE) => {
    for (const line of wrapped(text, `${weight} ${size}px ${fontFamily}`, width - EDGE - x)) {
      addShape(svg, "text", { x, y: (y += 1.4 * size) - 0.35 * size, fill, "font-size": size, "font-weight": weight }, line);
    }
  };
  addShape(svg, "title", {}, title);
  write(title, 15, color, 600);
  write(document.title, 12, resolved("var(--muted)"));
  addShape(svg, "g", { transform: `translate(${EDGE} ${y + 4})` }).append(drawing.group);
  y += drawing.height + 8;
  for (const { style, text } of legend) {
    const colour = resolved(style.color);
    const mark = addShape(svg, "g", { transform: `translate(${EDGE} ${y + 8})` });
    addShape(mark, "path", { d: "M0,0H34", stroke: colour, "stroke-width": 2, "stroke-dasharray": style.dash.join(" ") });
    addShape(mark, "path", { d: style.shape, transform: "translate(17 0) scale(4)", fill: colour });
    write(text, 12, color, 400, EDGE + 42);
  }
  y += 4;
  write(key, 12, resolved("var(--muted)"));
  const height = Math.ceil(y + EDGE);
  paper.setAttribute("height", height);
  Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` }).forEach(([name, value]) => svg.setAttribute(name, value));
  return { blob: new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }), width, height };
}

async function chartPicture(chart) {
  await draw(chart);
  if (!chart.view) return null;
  const original = chart.element.querySelector("svg");
  const group = original.cloneNode(true);
  const copies = all("*", group);
  all("*", original).forEach((node, at) => {
    for (const paint of ["fill", "stroke"].filter((name) => node.hasAttribute(name))) {
      copies[at].setAttribute(paint, getComputedStyle(node)[paint]);
    }
  });
  const { figure } = chart;
  const { title, caption, entries } = wordsOf(chart);
  const models = figure.has_legend ? new Set(rowsOf(chart, Object.keys(figure.data)[0]).map((row) => row.m)) : [];
  const legend = [...models].filter((m) => !hiddenModels().includes(m)).map((m) => (
    { style: payload.styles[m], text: [payload.styles[m].name, entries[m]].filter(Boolean).join(" · ") }
  ));
  const marker = isCurve(figure.kind) && say("script.marker", { threshold: exact(chosenThreshold()) });
  const band = figure.kind === "roc" && state.has("bands") && rowsOf(chart, "bands").length && document.getElementById("band-key").textContent;
  const key = sentences(isCurve(figure.kind) ? "" : caption, chart.element.closest("figure").querySelector("figcaption").lastChild.data?.trim(), marker, band);
  return framed({ group, width: chart.width, height: figure.height }, title, legend, key);
}

// Copies a table's shades and text from where the browser has put them.
function matrixPicture(figure) {
  const table = figure.querySelector("table");
  table.parentElement.scrollLeft = 0;
  const origin = table.getBoundingClientRect();
  const group = addShape(make("div"), "g", {});
  const range = document.createRange();
  for (const cell of all("th, td", table)) {
    const { left, top, width, height } = cell.getBoundingClientRect();
    if (cell.matches("tbody td")) {
      addShape(group, "rect", { x: left - origin.left, y: top - origin.top, width, height, fill: getComputedStyle(cell).backgroundColor });
    }
    for (const node of [cell, ...all("*", cell)].flatMap((each) => [...each.childNodes]).filter((each) => each.nodeType === Node.TEXT_NODE)) {
      const { color, fontSize } = getComputedStyle(node.parentElement);
      let [line, at] = [null, 0];
      for (const char of node.data) {
        range.setStart(node, at);
        range.setEnd(node, (at += char.length));
        const box = range.getBoundingClientRect();
        const y = Math.round(box.top - origin.top + 0.78 * box.height);
        if (!box.width) continue;
        if (line?.getAttribute("y") !== String(y)) line = addShape(group, "text", { x: box.left - origin.left, y, fill: color, "font-size": fontSize });
        line.textContent += char;
      }
    }
  }
  const shows = document.getElementById("matrix-shows").selectedOptions[0].textContent;
  const key = sentences(figure.querySelector(".shows").textContent, document.querySelector("#matrix .intro").textContent);
  return framed({ group, width: origin.width, height: origin.height }, `${figure.dataset.title} · ${shows}`, [], key);
}

async function asPng({ blob, width, height }) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
  await image.decode();
  const canvas = make("canvas", { width: 3 * width, height: 3 * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function save(button) {
  const figure = button.closest("figure");
  const chart = charts.find(({ element }) => figure.contains(element));
  const picture = chart ? await chartPicture(chart) : matrixPicture(figure);
  if (!picture) return;
  const format = button.dataset.save.toLowerCase();
  const href = URL.createObjectURL(format === "png" ? await asPng(picture) : picture.blob);
  make("a", { href, download: `${chart?.figure.kind ?? "matrix"}.${format}` }).click();
}

function startPictures() {
  all("[data-save]").forEach((button) => button.addEventListener("click", () => save(button)));
}
