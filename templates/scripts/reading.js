// Reads one point of a chart: the nearest to the pointer or to a tap, or the next by the arrow keys.
// A point is { x, y, halfWidth, halfHeight, datum }, in pixels of the chart's box. Only a bar has a size.

const TOOLTIP_GAP = 14;
const LINK_REACH = 40; // pixels from a point within which a click follows its link
const tooltip = document.getElementById("tooltip");
let chartInReading = null;

// Where the plotting area starts in the chart's box, and how large it is.
function areaOf({ view }) {
  const [left, top] = view.origin();
  const padding = view.padding();
  return { left: left + padding.left, top: top + padding.top, width: view.width(), height: view.height() };
}

// Yields the points under one of Vega's marks, of the layer that `charts/parts.py` marks as readable.
function* readablePoints(mark, left, top) {
  for (const item of mark.items) {
    const x = left + (item.x ?? 0);
    const y = top + (item.y ?? 0);
    if (mark.marktype === "group") {
      for (const inner of item.items) yield* readablePoints(inner, x, y);
    } else if (mark.name?.startsWith("readable") && item.datum.t !== null) {
      const isBar = mark.marktype === "rect";
      const halfWidth = isBar ? item.width / 2 : 0;
      const halfHeight = isBar ? item.height / 2 : 0;
      yield { x: x + halfWidth, y: y + halfHeight, halfWidth, halfHeight, datum: item.datum };
    }
  }
}

// The points that a zoom leaves in view.
function pointsOf(chart) {
  if (!chart.view) return [];
  const { left, top, width, height } = areaOf(chart);
  const isInView = ({ x, y }) => x >= left - 1 && x <= left + width + 1 && y >= top - 1 && y <= top + height + 1;
  return [...readablePoints(chart.view.scenegraph().root, left, top)].filter(isInView);
}

function distanceTo(point, x, y) {
  const across = Math.max(0, Math.abs(point.x - x) - point.halfWidth);
  const down = Math.max(0, Math.abs(point.y - y) - point.halfHeight);
  return Math.hypot(across, down);
}

function nearest(points, x, y) {
  let best = null;
  for (const point of points) {
    if (!best || distanceTo(point, x, y) < distanceTo(best, x, y)) best = point;
  }
  return best;
}

// Where an event happened, as [x, y] in the chart's box.
function placeIn(chart, event) {
  const box = chart.element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

// The names of a point's model and of its row, as far as they tell it from the others.
function tooltipTitle(figure, datum) {
  const modelName = figure.kind === "forest" ? null : datum.name;
  const rowName = figure.kind === "leaders" ? null : figure.names[datum.row];
  return [...new Set([modelName, rowName])].filter(Boolean).join(" · ");
}

function fillTooltip({ figure }, datum) {
  const list = make("dl");
  for (const [field, title, format] of specs[figure.kind].usermeta.tips) {
    const value = datum[field];
    if (value === null || value === undefined || Number.isNaN(value)) continue;
    list.append(make("dt", { textContent: title }), make("dd", { textContent: formats[format](value) }));
  }
  tooltip.replaceChildren(make("b", { textContent: tooltipTitle(figure, datum) }), list);
}

// The tooltip goes beside the point, on the side that has room, and never off the screen.
function placeTooltip(chart, point) {
  const box = chart.element.getBoundingClientRect();
  const x = box.left + point.x;
  const y = box.top + point.y;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsRight = x + TOOLTIP_GAP + tooltip.offsetWidth < clientWidth;
  const fitsBelow = y + TOOLTIP_GAP + tooltip.offsetHeight < clientHeight;
  const left = fitsRight ? x + TOOLTIP_GAP : Math.max(4, x - TOOLTIP_GAP - tooltip.offsetWidth);
  const top = fitsBelow ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - tooltip.offsetHeight;
  Object.assign(tooltip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
}

// Marks a point, and shows its values.
function read(chart, point) {
  if (!point) return;
  if (chartInReading !== chart) stopReading(chartInReading);
  chartInReading = chart;
  chart.point = point;
  const marker = chart.element.querySelector(".point");
  Object.assign(marker.style, { left: `${point.x}px`, top: `${point.y}px`, color: point.datum.color ?? "" });
  fillTooltip(chart, point.datum);
  marker.hidden = false;
  tooltip.hidden = false;
  placeTooltip(chart, point);
}

function readAtPointer(chart, event) {
  read(chart, nearest(pointsOf(chart), ...placeIn(chart, event)));
}

function stopReading(chart) {
  if (!chart) return;
  chart.point = null;
  chart.element.querySelector(".point").hidden = true;
  if (chart === chartInReading) tooltip.hidden = true;
}

// Left and right go along a line, and up and down to the next line. Points that stand in rows count as one line.
function pointAfter(chart, key) {
  const points = pointsOf(chart);
  const current = points.find((point) => point.datum === chart.point?.datum);
  if (!current) return points[0];

  const lineOf = ({ datum }) => ("row" in datum ? "" : datum.name);
  const pointsOn = (line) => points.filter((point) => lineOf(point) === line);
  const lines = [...new Set(points.map(lineOf))];
  const step = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
  if (lines.length > 1 && (key === "ArrowUp" || key === "ArrowDown")) {
    const nextLine = lines.at((lines.indexOf(lineOf(current)) + step) % lines.length);
    return nearest(pointsOn(nextLine), current.x, current.y);
  }
  const line = pointsOn(lineOf(current));
  if (key === "Home") return line[0];
  if (key === "End") return line.at(-1);
  return line[line.indexOf(current) + step] ?? current;
}

function takeThreshold(chart) {
  if (chart.point && isCurve(chart.figure.kind)) choose({ t: chart.point.datum.t }, chart.element);
  if (chart.point && chart.figure.kind === "coverage") choose({ coverage: chart.point.datum.order }, chart.element);
}

function followLink(chart) {
  if (chart.point?.datum.href) location.assign(chart.point.datum.href);
}

function onChartClick(chart, event) {
  if (chart.wasDragged) return;
  const readBefore = chart.point?.datum;
  readAtPointer(chart, event);
  takeThreshold(chart);
  if (!chart.point || chart.point.datum !== readBefore) return; // A first tap only reads the point.
  const [x, y] = placeIn(chart, event);
  if (Math.hypot(chart.point.x - x, chart.point.y - y) < LINK_REACH) followLink(chart);
}

function onReadingKey(chart, event) {
  if (event.key === "Escape") {
    stopReading(chart);
  } else if (event.key === "Enter") {
    takeThreshold(chart);
    followLink(chart);
  } else if (/^(Arrow\w+|Home|End)$/.test(event.key) && !event.shiftKey && !event.altKey) {
    event.preventDefault();
    read(chart, pointAfter(chart, event.key));
  }
}

function startReading(chart) {
  const { element } = chart;
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch" && !event.buttons) readAtPointer(chart, event);
  });
  element.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") stopReading(chart);
  });
  element.addEventListener("blur", () => stopReading(chart));
  element.addEventListener("click", (event) => onChartClick(chart, event));
  element.addEventListener("keydown", (event) => onReadingKey(chart, event));
}
