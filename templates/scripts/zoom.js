// Zoom and pan for PR and ROC. A window is [left, right, bottom, top], as shares of the whole plot.

const WHOLE = [0, 1, 0, 1];
const MARGIN = 0.015; // so that a line along an edge is not cut in half
const NARROWEST = 1e-4;

function windowOf(chart) {
  const edges = (state.get(chart.figure.kind) ?? "").split(",").map(Number);
  const isValid = edges.length === 4 && edges.every((edge) => edge >= 0 && edge <= 1) && edges[0] < edges[1] && edges[2] < edges[3];
  return isValid ? edges : WHOLE;
}

const padded = (low, high) => [low - MARGIN * (high - low), high + MARGIN * (high - low)];

function rangesOf(chart) {
  const [left, right, bottom, top] = windowOf(chart);
  const negatives = Math.max(10, ...rowsOf(chart, "curves").map((curve) => curve.N));
  // A log axis starts under one false alarm, and no false alarm is drawn there.
  const least = isLogarithmic(chart) ? 10 ** Math.floor(Math.log10(0.5 / negatives)) : 0;
  return { least, xRange: padded(left, right).map((x) => (least ? least ** (1 - x) : x)), yRange: padded(bottom, top) };
}

// Moves a stretch back inside the plot.
function within(low, high) {
  const length = Math.min(1, Math.max(NARROWEST, high - low));
  const start = Math.min(1 - length, Math.max(0, low));
  return [start, start + length].map((edge) => Number(edge.toFixed(6)));
}

function setWindow(chart, [left, right, bottom, top], isGradual = true) {
  const edges = [...within(left, right), ...within(bottom, top)].join();
  choose({ [chart.figure.kind]: edges === WHOLE.join() ? null : edges }, chart.element, isGradual);
}

// Where a pixel of the chart lies in the whole plot.
function spotAt(chart, [x, y]) {
  const area = areaOf(chart);
  const [left, right, bottom, top] = windowOf(chart);
  const along = ([low, high], share) => Math.min(1, Math.max(0, low + share * (high - low)));
  return [along(padded(left, right), (x - area.left) / area.width), along(padded(bottom, top), 1 - (y - area.top) / area.height)];
}

function zoomAbout(chart, [x, y], factor, isGradual) {
  setWindow(chart, windowOf(chart).map((edge, at) => (at < 2 ? x : y) + (edge - (at < 2 ? x : y)) / factor), isGradual);
}

// The buttons zoom towards the corner that a good model comes near, until the reader has looked elsewhere.
function zoomByStep(chart, factor) {
  const [left, right, bottom, top] = windowOf(chart);
  const anchor = (low, high, corner) => (low === 0 && high === 1 ? corner : low === 0 ? 0 : high === 1 ? 1 : (low + high) / 2);
  zoomAbout(chart, [anchor(left, right, chart.figure.kind === "pr" ? 1 : 0), anchor(bottom, top, 1)], factor, false);
}

function panBy(chart, [left, right, bottom, top], across, down) {
  const [dx, dy] = [across * (right - left), down * (top - bottom)];
  setWindow(chart, [left - dx, right - dx, bottom + dy, top + dy]);
}

// A drag marks a box to zoom to; once zoomed, it pans. Two fingers pinch.
function startDragging(chart) {
  const { element } = chart;
  const box = element.querySelector(".box");
  const pointers = new Map();
  let drag = null;
  element.addEventListener("pointerdown", (event) => {
    if (!chart.view || event.button) return;
    pointers.set(event.pointerId, placeIn(chart, event));
    const pans = windowOf(chart) !== WHOLE && !event.shiftKey;
    drag = pointers.size === 1 ? { from: placeIn(chart, event), window: windowOf(chart), pans } : null;
    chart.wasDragged = pointers.size > 1;
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId) || !chart.view) return;
    const [before, now] = [pointers.get(event.pointerId), placeIn(chart, event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, now);
    if (other) {
      const apart = ([x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
      return zoomAbout(chart, spotAt(chart, other), apart(now) / apart(before), true);
    }
    if (!drag) return;
    const [dx, dy] = [now[0] - drag.from[0], now[1] - drag.from[1]];
    if (!(chart.wasDragged ||= Math.hypot(dx, dy) > 6)) return;
    stopReading(chart);
    if (drag.pans) return panBy(chart, drag.window, dx / areaOf(chart).width, dy / areaOf(chart).height);
    const sides = { left: Math.min(now[0], drag.from[0]), top: Math.min(now[1], drag.from[1]), width: Math.abs(dx), height: Math.abs(dy) };
    Object.entries(sides).forEach(([side, pixels]) => (box.style[side] = `${pixels}px`));
    box.hidden = false;
  });
  const finish = (event) => {
    if (event.type === "pointerup" && drag && !box.hidden) {
      const corners = [drag.from, placeIn(chart, event)].map((pixel) => spotAt(chart, pixel));
      const [across, up] = [0, 1].map((axis) => corners.map((corner) => corner[axis]).sort((a, b) => a - b));
      const isFlat = box.offsetHeight < 8; // A level stroke keeps the height.
      if (box.offsetWidth > 4) setWindow(chart, [...across, ...(isFlat ? drag.window.slice(2) : up)], false);
    }
    pointers.delete(event.pointerId);
    box.hidden = true;
    drag = null;
  };
  ["pointerup", "pointercancel"].forEach((type) => element.addEventListener(type, finish));
}

let scrolledAt = 0;
addEventListener("scroll", () => (scrolledAt = Date.now()), { passive: true });

function startZoom(chart) {
  const { element, figure } = chart;
  const tools = element.closest("figure");
  const steps = { in: () => zoomByStep(chart, 2), out: () => zoomByStep(chart, 0.5), reset: () => setWindow(chart, WHOLE, false) };
  all("[data-zoom]", tools).forEach((button) => button.addEventListener("click", steps[button.dataset.zoom]));
  element.addEventListener("dblclick", steps.reset);
  element.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    ({ "+": steps.in, "=": steps.in, "-": steps.out, 0: steps.reset })[event.key]?.();
    const way = event.shiftKey && { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (way) {
      event.preventDefault();
      panBy(chart, windowOf(chart), way[0] / 5, way[1] / 5);
    }
  });
  // The wheel zooms, unless the page is only scrolling past, or there is nothing to zoom out of.
  element.addEventListener("wheel", (event) => {
    const isPassing = Date.now() - scrolledAt < 300 || (event.deltaY > 0 && windowOf(chart) === WHOLE);
    if (!chart.view || (isPassing && !event.ctrlKey)) return;
    event.preventDefault();
    const turn = Math.max(-200, Math.min(200, event.deltaY * (event.deltaMode ? 30 : 1)));
    zoomAbout(chart, spotAt(chart, placeIn(chart, event)), 2 ** (-turn / 200), true);
  }, { passive: false });
  startDragging(chart);
  watch([figure.kind, "bands"], () => {
    const isZoomed = windowOf(chart) !== WHOLE;
    element.classList.toggle("zoomed", isZoomed);
    all('[data-zoom="out"], [data-zoom="reset"]', tools).forEach((button) => button.setAttribute("aria-disabled", !isZoomed));
    stopReading(chart);
    adjust(chart, (view) => Object.entries(parametersOf(chart)).reduce((each, [name, value]) => each.signal(name, value), view));
  });
}
