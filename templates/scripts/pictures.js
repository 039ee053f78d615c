// Saves a chart or a matrix as SVG or PNG. The picture stands alone: it has its title, its legend and its key.

const EDGE = 12;
const LEAST_PICTURE_WIDTH = 360;
const PNG_SCALE = 3;
// What a line does not break within: a Chinese character with the punctuation after it, or up to 40 other characters.
const UNBROKEN = /[\u3000-\uffef][，。；：、）”]?|[^\s\u3000-\uffef]{1,40}\s*|\s+/g;

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

function addShape(parent, tag, attributes, text) {
  const child = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  setAttributes(child, attributes);
  if (text) child.textContent = text;
  return child;
}

// Turns a colour such as var(--m0) into one that holds outside the page.
function resolved(colour) {
  const probe = document.body.appendChild(make("i", { style: `color: ${colour}` }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

// Breaks text into lines of a width in pixels.
function wrapped(text, font, width) {
  const pen = make("canvas").getContext("2d");
  pen.font = font;
  const lines = [];
  let line = "";
  for (const word of text.match(UNBROKEN) ?? []) {
    if (line && pen.measureText((line + word).trimEnd()).width > width) {
      lines.push(line);
      line = "";
    }
    line += word;
  }
  lines.push(line);
  return lines.map((untrimmed) => untrimmed.trim()).filter(Boolean);
}

// An SVG picture in the page's colours, which is filled from the top down.
class Picture {
  constructor(contentWidth, title) {
    const { fontFamily, color, backgroundColor } = getComputedStyle(document.body);
    this.fontFamily = fontFamily;
    this.ink = color;
    this.width = Math.max(LEAST_PICTURE_WIDTH, contentWidth) + 2 * EDGE;
    this.y = EDGE;
    this.svg = addShape(make("div"), "svg", { "font-family": fontFamily });
    this.paper = addShape(this.svg, "rect", { width: this.width, fill: backgroundColor });
    addShape(this.svg, "title", {}, title);
  }

  write(text, { size = 12, fill = this.ink, weight = 400, x = EDGE } = {}) {
    const font = `${weight} ${size}px ${this.fontFamily}`;
    for (const line of wrapped(text, font, this.width - EDGE - x)) {
      this.y += 1.4 * size;
      const baseline = this.y - 0.35 * size;
      addShape(this.svg, "text", { x, y: baseline, fill, "font-size": size, "font-weight": weight }, line);
    }
  }

  addDrawing({ group, height }) {
    addShape(this.svg, "g", { transform: `translate(${EDGE} ${this.y + 4})` }).append(group);
    this.y += height + 8;
  }

  addLegendEntry({ style, text }) {
    const colour = resolved(style.color);
    const mark = addShape(this.svg, "g", { transform: `translate(${EDGE} ${this.y + 8})` });
    const dashes = style.dash.join(" ");
    addShape(mark, "path", { d: "M0,0H34", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes });
    addShape(mark, "path", { d: style.shape, transform: "translate(17 0) scale(4)", fill: colour });
    this.write(text, { x: EDGE + 42 });
  }

  finished() {
    const { width } = this;
    const height = Math.ceil(this.y + EDGE);
    this.paper.setAttribute("height", height);
    setAttributes(this.svg, { width, height, viewBox: `0 0 ${width} ${height}` });
    const blob = new Blob([new XMLSerializer().serializeToString(this.svg)], { type: "image/svg+xml" });
    return { blob, width, height };
  }
}

// `drawing` is { group, width, height }, and `legend` lists { style, text }.
function framed(drawing, title, legend, key) {
  const picture = new Picture(drawing.width, title);
  const muted = resolved("var(--muted)");
  picture.write(title, { size: 15, weight: 600 });
  picture.write(document.title, { fill: muted });
  picture.addDrawing(drawing);
  for (const entry of legend) picture.addLegendEntry(entry);
  picture.y += 4;
  picture.write(key, { fill: muted });
  return picture.finished();
}

// Copies a drawing, with the colours that the page's theme gives it.
function copyWithColours(original) {
  const copy = original.cloneNode(true);
  const copiedNodes = all("*", copy);
  all("*", original).forEach((node, index) => {
    for (const paint of ["fill", "stroke"]) {
      if (node.hasAttribute(paint)) copiedNodes[index].setAttribute(paint, getComputedStyle(node)[paint]);
    }
  });
  return copy;
}

function legendOf(chart) {
  if (!chart.figure.has_legend) return [];
  const { entries } = wordsOf(chart);
  return shownModels(chart).map((model) => {
    const style = payload.styles[model];
    return { style, text: [style.name, entries[model]].filter(Boolean).join(" · ") };
  });
}

// The sentences under a saved chart, which say how to read it.
function chartKey(chart) {
  const { kind } = chart.figure;
  const guide = chart.element.closest("figure").querySelector("figcaption").lastChild.data?.trim();
  if (!isCurve(kind)) return sentences(wordsOf(chart).caption, guide);
  const hasMarker = rowsOf(chart, "cursor").length > 0;
  const marker = hasMarker ? say("script.marker", { threshold: exact(chosenThreshold()) }) : "";
  const showsBands = kind === "roc" && state.has("bands") && rowsOf(chart, "bands").length > 0;
  const bands = showsBands ? document.getElementById("band-key").textContent : "";
  return sentences(guide, marker, bands);
}

async function chartPicture(chart) {
  await draw(chart);
  if (!chart.view) return null;
  const group = copyWithColours(chart.element.querySelector("svg"));
  const drawing = { group, width: chart.width, height: chart.figure.height };
  return framed(drawing, wordsOf(chart).title, legendOf(chart), chartKey(chart));
}

function textNodesIn(element) {
  const nodes = [element, ...all("*", element)].flatMap((parent) => [...parent.childNodes]);
  return nodes.filter((node) => node.nodeType === Node.TEXT_NODE);
}

// Copies a text node character by character, so that its lines break where the browser broke them.
function copyText(node, group, origin) {
  const { color, fontSize } = getComputedStyle(node.parentElement);
  const range = document.createRange();
  let line = null;
  let offset = 0;
  for (const character of node.data) {
    range.setStart(node, offset);
    offset += character.length;
    range.setEnd(node, offset);
    const box = range.getBoundingClientRect();
    if (!box.width) continue;
    const baseline = Math.round(box.top - origin.top + 0.78 * box.height);
    if (line?.getAttribute("y") !== String(baseline)) {
      line = addShape(group, "text", { x: box.left - origin.left, y: baseline, fill: color, "font-size": fontSize });
    }
    line.textContent += character;
  }
}

// Copies a table's shades and text from where the browser has put them.
function tableDrawing(table) {
  table.parentElement.scrollLeft = 0;
  const origin = table.getBoundingClientRect();
  const group = addShape(make("div"), "g", {});
  for (const cell of all("th, td", table)) {
    if (cell.matches("tbody td")) {
      const { left, top, width, height } = cell.getBoundingClientRect();
      const fill = getComputedStyle(cell).backgroundColor;
      addShape(group, "rect", { x: left - origin.left, y: top - origin.top, width, height, fill });
    }
    for (const node of textNodesIn(cell)) copyText(node, group, origin);
  }
  return { group, width: origin.width, height: origin.height };
}

function matrixPicture(figure) {
  const cellsShow = document.getElementById("matrix-shows").selectedOptions[0].textContent;
  const caption = figure.querySelector(".shows").textContent;
  const guide = document.querySelector("#matrix .intro").textContent;
  const drawing = tableDrawing(figure.querySelector("table"));
  return framed(drawing, `${figure.dataset.title} · ${cellsShow}`, [], sentences(caption, guide));
}

async function asPng({ blob, width, height }) {
  const image = new Image();
  image.src = URL.createObjectURL(blob);
  await image.decode();
  const canvas = make("canvas", { width: PNG_SCALE * width, height: PNG_SCALE * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function save(button) {
  const figure = button.closest("figure");
  const chart = charts.find(({ element }) => figure.contains(element));
  const picture = chart ? await chartPicture(chart) : matrixPicture(figure);
  if (!picture) return;
  const format = button.dataset.save.toLowerCase();
  const blob = format === "png" ? await asPng(picture) : picture.blob;
  const name = chart ? chart.figure.kind : "matrix";
  make("a", { href: URL.createObjectURL(blob), download: `${name}.${format}` }).click();
}

function startPictures() {
  for (const button of all("[data-save]")) button.addEventListener("click", () => save(button));
}
