// Reads one point of a chart: on the line nearest to the pointer or to a tap, or the next by the arrow keys.
// A point is { x, y, halfWidth, halfHeight, datum }, in pixels of the chart's box. Only a bar has a size.

const TOOLTIP_GAP = 14;
const LINK_REACH = 40; // pixels from a point within which a click follows its link
const DOT_RADIUS = 3; // pixels
const SAME_PLACE = 0.25; // pixels within which two lines cannot be told apart
const tooltip = document.getElementById("tooltip");
let chartInReading = null;

// Where the plotting area starts in the chart's box, and how large it is.
function areaOf({ view }) {
  const [left, top] = view.origin();
  const padding = view.padding();
  return { left: left + padding.left, top: top + padding.top, width: view.width(), height: view.height() };
}

// Yields each of Vega's marks that draws something, with the place in the chart's box that its items count from.
function* placedMarks(mark, left, top) {
  if (mark.marktype !== "group") {
    yield { mark, left, top };
    return;
  }
  for (const group of mark.items) {
    for (const inner of group.items) yield* placedMarks(inner, left + (group.x ?? 0), top + (group.y ?? 0));
  }
}

function marksOf(chart) {
  if (!chart.view) return [];
  const { left, top } = areaOf(chart);
  return [...placedMarks(chart.view.scenegraph().root, left, top)];
}

function pointsOfMark({ mark, left, top }) {
  const isBar = mark.marktype === "rect";
  return mark.items.map(({ x = 0, y = 0, width, height, datum }) => {
    const halfWidth = isBar ? width / 2 : 0;
    const halfHeight = isBar ? height / 2 : 0;
    return { x: left + x + halfWidth, y: top + y + halfHeight, halfWidth, halfHeight, datum };
  });
}

// The points of the layer that `charts/parts.py` marks as readable, in view or not.
function readablePoints(chart) {
  const readable = marksOf(chart).filter(({ mark }) => mark.name?.startsWith("readable"));
  return readable.flatMap(pointsOfMark).filter(({ datum }) => datum.t !== null);
}

// Whether the box between two points reaches into the plotting area.
function reachesInto({ left, top, width, height }, from, to = from) {
  const isAcross = Math.max(from.x, to.x) >= left - 1 && Math.min(from.x, to.x) <= left + width + 1;
  return isAcross && Math.max(from.y, to.y) >= top - 1 && Math.min(from.y, to.y) <= top + height + 1;
}

// The points that a zoom leaves in view.
function pointsOf(chart) {
  if (!chart.view) return [];
  const area = areaOf(chart);
  return readablePoints(chart).filter((point) => reachesInto(area, point));
}

// The corners of a line as it is drawn. A step goes up or down first, and then across.
function cornersOf(line) {
  const points = pointsOfMark(line);
  if (line.mark.items[0].interpolate !== "step-before") return points;
  return points.flatMap((point, index) => (index === 0 ? [point] : [{ x: points[index - 1].x, y: point.y }, point]));
}

function distanceToSegment(from, to, x, y) {
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const along = ((x - from.x) * dx + (y - from.y) * dy) / (dx ** 2 + dy ** 2 || 1);
  const share = clamped(along, 0, 1);
  return Math.hypot(from.x + share * dx - x, from.y + share * dy - y);
}

// The models whose drawn lines come nearest to a place: one, or several where lines lie on each other.
function modelsNearest(chart, x, y) {
  const area = areaOf(chart);
  const lines = marksOf(chart).filter(({ mark }) => mark.marktype === "line" && mark.items[0]?.datum.m !== undefined);
  const distances = lines.map((line) => {
    const corners = cornersOf(line);
    let least = Infinity;
    corners.forEach((from, index) => {
      const to = corners[index + 1] ?? from;
      if (reachesInto(area, from, to)) least = Math.min(least, distanceToSegment(from, to, x, y));
    });
    return least;
  });
  const least = Math.min(...distances);
  const isNearest = (_, index) => least < Infinity && distances[index] <= least + SAME_PLACE;
  return lines.filter(isNearest).map(({ mark }) => mark.items[0].datum.m);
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

// The point to read for a place. It is of the nearest line, whose points may be far apart, or all out of view.
function pointAt(chart, x, y) {
  if (!chart.view) return null;
  const inView = pointsOf(chart);
  const models = modelsNearest(chart, x, y);
  const closest = nearest(inView, x, y);
  const hasDots = marksOf(chart).some(({ mark }) => mark.name?.startsWith("readable") && mark.marktype === "symbol");
  const isOnDot = hasDots && closest && distanceTo(closest, x, y) <= DOT_RADIUS;
  if (models.length === 0 || isOnDot) return closest;
  const isOnLine = ({ datum }) => models.includes(datum.m);
  return nearest(inView.filter(isOnLine), x, y) ?? nearest(readablePoints(chart).filter(isOnLine), x, y);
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
  const x = box.left + clamped(point.x, 0, box.width);
  const y = box.top + clamped(point.y, 0, box.height);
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
  marker.hidden = !reachesInto(areaOf(chart), point);
  tooltip.hidden = false;
  placeTooltip(chart, point);
}

function readAtPointer(chart, event) {
  read(chart, pointAt(chart, ...placeIn(chart, event)));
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
  const isFirstClick = event.detail <= 1;
  if (isFirstClick) chart.thresholdBeforeClick = state.get("t"); // It may be half of a double click.
  if (chart.wasDragged) return;
  const readBefore = chart.point?.datum;
  readAtPointer(chart, event);
  if (isFirstClick) takeThreshold(chart);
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
