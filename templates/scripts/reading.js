// Reads one point of a chart: the nearest to the pointer or to a tap, or the next by the arrow keys.

const tooltip = document.getElementById("tooltip");
let chartInReading = null;

// Where the plotting area starts in the chart's box, and how large it is.
function areaOf({ view }) {
  const [left, top] = view.origin();
  const padding = view.padding();
  return { left: left + padding.left, top: top + padding.top, width: view.width(), height: view.height() };
}

// The points in view, of the layer that `charts/parts.py` marks as readable.
function pointsOf(chart) {
  if (!chart.view) return [];
  const { left, top, width, height } = areaOf(chart);
  const points = [];
  const collect = (mark, dx, dy) => {
    for (const item of mark.items) {
      const [x, y] = [dx + (item.x ?? 0), dy + (item.y ?? 0)];
      if (mark.marktype === "group") {
        item.items.forEach((inner) => collect(inner, x, y));
      } else if (mark.name?.startsWith("readable") && item.datum.t !== null) {
        const [wide, high] = mark.marktype === "rect" ? [item.width / 2, item.height / 2] : [0, 0];
        points.push({ x: x + wide, y: y + high, wide, high, datum: item.datum });
      }
    }
  };
  collect(chart.view.scenegraph().root, left, top);
  return points.filter(({ x, y }) => x >= left - 1 && x <= left + width + 1 && y >= top - 1 && y <= top + height + 1);
}

function nearest(points, x, y) {
  const distance = (point) => Math.hypot(Math.max(0, Math.abs(point.x - x) - point.wide), Math.max(0, Math.abs(point.y - y) - point.high));
  return points.reduce((best, point) => (best && distance(best) <= distance(point) ? best : point), null);
}

function placeIn(chart, event) {
  const box = chart.element.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

function fillTooltip({ figure }, datum) {
  const names = new Set([figure.kind === "forest" ? null : datum.name, figure.kind === "leaders" ? null : figure.names[datum.row]]);
  const list = make("dl");
  for (const [field, title, format] of specs[figure.kind].usermeta.tips) {
    if ((datum[field] ?? null) === null) continue;
    list.append(make("dt", { textContent: title }), make("dd", { textContent: formats[format](datum[field]) }));
  }
  tooltip.replaceChildren(make("b", { textContent: [...names].filter(Boolean).join(" · ") }), list);
}

function read(chart, point) {
  if (!point) return;
  if (chartInReading !== chart) stopReading(chartInReading);
  chartInReading = chart;
  chart.point = point;
  const marker = chart.element.querySelector(".point");
  Object.assign(marker.style, { left: `${point.x}px`, top: `${point.y}px`, color: point.datum.color ?? "" });
  fillTooltip(chart, point.datum);
  marker.hidden = tooltip.hidden = false;
  // It goes beside the point, on the side that has room, and never off the screen.
  const box = chart.element.getBoundingClientRect();
  const [x, y] = [box.left + point.x, box.top + point.y];
  const { clientWidth, clientHeight } = document.documentElement;
  const left = x + 14 + tooltip.offsetWidth < clientWidth ? x + 14 : Math.max(4, x - 14 - tooltip.offsetWidth);
  const top = y + 14 + tooltip.offsetHeight < clientHeight ? y + 14 : y - 14 - tooltip.offsetHeight;
  Object.assign(tooltip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
}

function stopReading(chart) {
  if (!chart) return;
  chart.point = null;
  chart.element.querySelector(".point").hidden = true;
  if (chart === chartInReading) tooltip.hidden = true;
}

// Left and right go along a line, and up and down to the next line. Where points stand in rows, all keys go through them.
function pointAfter(chart, key) {
  const points = pointsOf(chart);
  const step = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
  const lineOf = ({ datum }) => ("row" in datum ? "" : datum.name);
  const now = chart.point && points.find((point) => point.datum === chart.point.datum);
  if (!now) return points[0];
  const lines = [...new Set(points.map(lineOf))];
  const onLine = (name) => points.filter((point) => lineOf(point) === name);
  if (lines.length > 1 && (key === "ArrowUp" || key === "ArrowDown")) {
    return nearest(onLine(lines.at((lines.indexOf(lineOf(now)) + step) % lines.length)), now.x, now.y);
  }
  const line = onLine(lineOf(now));
  return { Home: line[0], End: line.at(-1) }[key] ?? line[line.indexOf(now) + step] ?? now;
}

function startReading(chart) {
  const { element } = chart;
  const readAt = (event) => read(chart, nearest(pointsOf(chart), ...placeIn(chart, event)));
  const takeThreshold = () => chart.point && isCurve(chart.figure.kind) && choose({ t: chart.point.datum.t }, element);
  const followLink = () => chart.point?.datum.href && location.assign(chart.point.datum.href);
  element.addEventListener("pointermove", (event) => event.pointerType === "touch" || event.buttons || readAt(event));
  element.addEventListener("pointerleave", (event) => event.pointerType === "touch" || stopReading(chart));
  element.addEventListener("blur", () => stopReading(chart));
  element.addEventListener("click", (event) => {
    if (chart.wasDragged) return;
    const before = chart.point?.datum;
    readAt(event);
    takeThreshold();
    // A first tap only reads the point.
    const [x, y] = placeIn(chart, event);
    if (chart.point && chart.point.datum === before && Math.hypot(chart.point.x - x, chart.point.y - y) < 40) followLink();
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") stopReading(chart);
    if (event.key === "Enter") [takeThreshold, followLink].forEach((act) => act());
    if (/^(Arrow\w+|Home|End)$/.test(event.key) && !event.shiftKey && !event.altKey) {
      event.preventDefault();
      read(chart, pointAfter(chart, event.key));
    }
  });
}
