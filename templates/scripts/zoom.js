// Zoom and pan for PR and ROC. A window is [left, right, bottom, top], as shares of the whole plot.

const WHOLE = [0, 1, 0, 1];
const MARGIN = 0.015; // so that a line along an edge is not cut in half
const NARROWEST = 1e-4;
const LEAST_DRAG = 6; // pixels; a shorter move is a click
const SCROLL_PAUSE_MS = 300;
const WHEEL_PER_DOUBLING = 200; // pixels
const PIXELS_PER_WHEEL_LINE = 30;
const PAN_OF_KEY = { ArrowLeft: [0.2, 0], ArrowRight: [-0.2, 0], ArrowUp: [0, 0.2], ArrowDown: [0, -0.2] };

let scrolledAt = 0;
addEventListener("scroll", () => (scrolledAt = Date.now()), { passive: true });

function windowOf(chart) {
  const edges = (state.get(chart.figure.kind) ?? "").split(",").map(Number);
  const [left, right, bottom, top] = edges;
  const areFourShares = edges.length === 4 && edges.every((edge) => edge >= 0 && edge <= 1);
  return areFourShares && left < right && bottom < top ? edges : WHOLE;
}

const isZoomed = (chart) => windowOf(chart) !== WHOLE;
const padded = (low, high) => [low - MARGIN * (high - low), high + MARGIN * (high - low)];

// The chart's parameters that set its axes.
function rangesOf(chart) {
  const [left, right, bottom, top] = windowOf(chart);
  const xRange = padded(left, right);
  const yRange = padded(bottom, top);
  if (!isLogarithmic(chart)) return { least: 0, xRange, yRange };
  // A log axis starts under one false alarm, and no false alarm is drawn there.
  const negatives = Math.max(10, ...rowsOf(chart, "curves").map((curve) => curve.N ?? 0));
  const least = 10 ** Math.floor(Math.log10(0.5 / negatives));
  return { least, xRange: xRange.map((share) => least ** (1 - share)), yRange };
}

// Moves a stretch back inside the plot.
function within(low, high) {
  const length = clamped(high - low, NARROWEST, 1);
  const start = clamped(low, 0, 1 - length);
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
  const along = ([low, high], share) => clamped(low + share * (high - low), 0, 1);
  const shareAcross = (x - area.left) / area.width;
  const shareUp = 1 - (y - area.top) / area.height;
  return [along(padded(left, right), shareAcross), along(padded(bottom, top), shareUp)];
}

// Zooms so that one spot of the plot stays where it is.
function zoomAbout(chart, [x, y], factor, isGradual) {
  const [left, right, bottom, top] = windowOf(chart);
  const towards = (centre, edge) => centre + (edge - centre) / factor;
  setWindow(chart, [towards(x, left), towards(x, right), towards(y, bottom), towards(y, top)], isGradual);
}

// The place on one axis that a step of zoom keeps still: an edge of the plot that is in view, or else the middle.
function anchorOf(low, high, preferredEdge) {
  if (low === 0 && high === 1) return preferredEdge;
  if (low === 0) return 0;
  if (high === 1) return 1;
  return (low + high) / 2;
}

// The buttons zoom towards the corner that a good model comes near, until the reader has looked elsewhere.
function zoomByStep(chart, factor) {
  const [left, right, bottom, top] = windowOf(chart);
  const goodSide = chart.figure.kind === "pr" ? 1 : 0;
  zoomAbout(chart, [anchorOf(left, right, goodSide), anchorOf(bottom, top, 1)], factor, false);
}

const zoomIn = (chart) => zoomByStep(chart, 2);
const zoomOut = (chart) => zoomByStep(chart, 0.5);
const resetZoom = (chart) => setWindow(chart, WHOLE, false);

// Moves the plot under a window, by shares of that window's size.
function panBy(chart, [left, right, bottom, top], across, down) {
  const dx = across * (right - left);
  const dy = down * (top - bottom);
  setWindow(chart, [left - dx, right - dx, bottom + dy, top + dy]);
}

// A drag marks a box to zoom to; once zoomed, it pans. Two fingers pinch.
class Dragging {
  constructor(chart) {
    this.chart = chart;
    this.box = chart.element.querySelector(".box");
    this.pointers = new Map(); // where each pointer that is down was last seen
    this.drag = null; // while one pointer alone is down: { from, window, pans }
  }

  start(event) {
    const { chart, pointers } = this;
    if (!chart.view || event.button) return;
    const from = placeIn(chart, event);
    pointers.set(event.pointerId, from);
    const pans = isZoomed(chart) && !event.shiftKey;
    this.drag = pointers.size === 1 ? { from, window: windowOf(chart), pans } : null;
    chart.wasDragged = pointers.size > 1;
    chart.element.setPointerCapture(event.pointerId);
  }

  move(event) {
    const { chart, pointers } = this;
    if (!pointers.has(event.pointerId) || !chart.view) return;
    const before = pointers.get(event.pointerId);
    const now = placeIn(chart, event);
    pointers.set(event.pointerId, now);
    const otherId = [...pointers.keys()].find((id) => id !== event.pointerId);
    if (otherId !== undefined) this.pinch(pointers.get(otherId), before, now);
    else if (this.drag) this.dragTo(now);
  }

  // Zooms about the finger that stayed, by how much farther from it the other one is.
  pinch(still, before, now) {
    const distance = ([x, y]) => Math.max(1, Math.hypot(x - still[0], y - still[1]));
    zoomAbout(this.chart, spotAt(this.chart, still), distance(now) / distance(before), true);
  }

  dragTo([x, y]) {
    const { chart, drag, box } = this;
    const [fromX, fromY] = drag.from;
    const dx = x - fromX;
    const dy = y - fromY;
    if (Math.hypot(dx, dy) > LEAST_DRAG) chart.wasDragged = true;
    if (!chart.wasDragged) return;
    stopReading(chart);
    if (drag.pans) {
      const area = areaOf(chart);
      panBy(chart, drag.window, dx / area.width, dy / area.height);
      return;
    }
    box.style.left = `${Math.min(x, fromX)}px`;
    box.style.top = `${Math.min(y, fromY)}px`;
    box.style.width = `${Math.abs(dx)}px`;
    box.style.height = `${Math.abs(dy)}px`;
    box.hidden = false;
  }

  zoomToBox(corner) {
    const { chart, drag, box } = this;
    if (box.offsetWidth <= 4) return;
    const [x0, y0] = spotAt(chart, drag.from);
    const [x1, y1] = spotAt(chart, corner);
    const isFlat = box.offsetHeight < 8; // A level stroke keeps the height.
    const [bottom, top] = isFlat ? drag.window.slice(2) : [Math.min(y0, y1), Math.max(y0, y1)];
    setWindow(chart, [Math.min(x0, x1), Math.max(x0, x1), bottom, top], false);
  }

  finish(event) {
    if (event.type === "pointerup" && this.drag && !this.box.hidden) this.zoomToBox(placeIn(this.chart, event));
    this.pointers.delete(event.pointerId);
    this.box.hidden = true;
    this.drag = null;
  }
}

// A double click resets the zoom and nothing else, so it takes back the threshold that its first click chose.
function onDoubleClick(chart) {
  const { element, figure, thresholdBeforeClick = state.get("t") } = chart;
  choose({ t: thresholdBeforeClick, [figure.kind]: null }, element);
}

function onZoomKey(chart, event) {
  if (event.ctrlKey || event.metaKey) return;
  if (event.key === "+" || event.key === "=") {
    zoomIn(chart);
  } else if (event.key === "-") {
    zoomOut(chart);
  } else if (event.key === "0") {
    resetZoom(chart);
  } else if (event.shiftKey && event.key in PAN_OF_KEY) {
    event.preventDefault();
    panBy(chart, windowOf(chart), ...PAN_OF_KEY[event.key]);
  }
}

// The wheel zooms, unless the page is only scrolling past, or there is nothing to zoom out of.
function onWheel(chart, event) {
  if (!chart.view) return;
  const isScrolling = Date.now() - scrolledAt < SCROLL_PAUSE_MS;
  const cannotZoomOut = event.deltaY > 0 && !isZoomed(chart);
  if ((isScrolling || cannotZoomOut) && !event.ctrlKey) return;
  event.preventDefault();
  const pixels = event.deltaMode ? event.deltaY * PIXELS_PER_WHEEL_LINE : event.deltaY;
  const doublings = clamped(-pixels / WHEEL_PER_DOUBLING, -1, 1);
  zoomAbout(chart, spotAt(chart, placeIn(chart, event)), 2 ** doublings, true);
}

function showZoom(chart) {
  const { element } = chart;
  element.classList.toggle("zoomed", isZoomed(chart));
  for (const button of all('[data-zoom="out"], [data-zoom="reset"]', element.closest("figure"))) {
    button.setAttribute("aria-disabled", !isZoomed(chart));
  }
  stopReading(chart);
  adjust(chart, (view) => {
    for (const [name, value] of Object.entries(parametersOf(chart))) view.signal(name, value);
  });
}

function startZoom(chart) {
  const { element, figure } = chart;
  const actions = { in: zoomIn, out: zoomOut, reset: resetZoom };
  for (const button of all("[data-zoom]", element.closest("figure"))) {
    button.addEventListener("click", () => actions[button.dataset.zoom](chart));
  }
  element.addEventListener("dblclick", () => onDoubleClick(chart));
  element.addEventListener("keydown", (event) => onZoomKey(chart, event));
  element.addEventListener("wheel", (event) => onWheel(chart, event), { passive: false });

  const dragging = new Dragging(chart);
  element.addEventListener("pointerdown", (event) => dragging.start(event));
  element.addEventListener("pointermove", (event) => dragging.move(event));
  element.addEventListener("pointerup", (event) => dragging.finish(event));
  element.addEventListener("pointercancel", (event) => dragging.finish(event));
  watch([figure.kind, "bands"], () => showZoom(chart));
}
