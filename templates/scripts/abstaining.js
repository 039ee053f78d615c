// The control of how many rows a model answers. Confidences mean different things in different models, so the reader
// chooses a coverage, and each model shows its own cut for that. The counts are the report's, and exact.

const COVERAGE_ROUNDING = 1e-9;

const chosenCoverage = () => chosenNumber("coverage", facts.coverage);
const shownCoverageCurves = () => payload.data.coverage.filter(({ m }) => !isHidden(m));
const shortPercent = (share) => percent(share).replace(".0%", "%");

// The highest cut that answers at least this share of the rows; or else the lowest.
function cutCovering({ m, n, t, answered, right }, share) {
  const place = answered.findIndex((count) => count >= (share - COVERAGE_ROUNDING) * n);
  return { m, n, t: t.at(place), answered: answered.at(place), right: right.at(place) };
}

function describeCut({ n, t, answered, right }) {
  const ofHundred = shortPercent(right / answered).replace("%", "");
  return say("script.answers", { threshold: exact(t), coverage: shortPercent(answered / n), right: ofHundred });
}

// The slider stops at every cut of the models on show.
function coverageStops() {
  const shares = shownCoverageCurves().flatMap(({ n, answered }) => answered.map((count) => count / n));
  return [...new Set(shares)].sort((a, b) => a - b);
}

function showAnswering(slider) {
  const share = chosenCoverage();
  const cuts = shownCoverageCurves().map((curve) => cutCovering(curve, share));
  for (const line of all("#answering [data-model]")) {
    const cut = cuts.find(({ m }) => m === Number(line.dataset.model));
    line.hidden = !cut;
    if (cut) line.querySelector("span").textContent = describeCut(cut);
  }

  const stops = coverageStops();
  const position = stops.findIndex((stop) => stop >= share - COVERAGE_ROUNDING);
  slider.max = Math.max(0, stops.length - 1);
  slider.value = position < 0 ? slider.max : position;
  slider.setAttribute("aria-valuetext", cuts.length === 1 ? describeCut(cuts[0]) : shortPercent(share));

  payload.data.coverage_cursor = cuts;
  const chart = charts.find(({ figure }) => figure.kind === "coverage");
  adjust(chart, (view) => view.data("cursor", rowsOf(chart, "cursor")));
}

function startAbstaining() {
  const slider = document.getElementById("coverage");
  if (!slider) return;
  const fold = slider.closest("details");
  slider.addEventListener("input", () => choose({ coverage: coverageStops()[slider.valueAsNumber] }, slider, true));
  watch(["coverage", "hide"], () => showAnswering(slider));
  watch(["coverage"], () => (fold.open ||= state.has("coverage")));

  // Where one class wins each row, a score threshold for all classes together is no way to run a model. This is.
  const ofOneClass = document.getElementById("threshold")?.closest("details");
  if (!ofOneClass) return;
  watch(CLASS_KEYS, () => {
    ofOneClass.hidden = Boolean(isPooled());
    fold.open ||= ofOneClass.hidden;
  });
  watch(["t"], () => (ofOneClass.open ||= state.has("t")));
}
