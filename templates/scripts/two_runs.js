// A site's comparison of any two runs of a series, as in #compare&before=v1&now=v2. It is worded and laid out as
// `reportgen/render/sections/changes.py` does it, and `tests/site/test_any_two_runs.py` holds its sentences to that.
// Each run's numbers are loaded when it is first picked.

const RUN_FILE_VERSION = 1;
const MOST_CHANGE_ROWS = 1000;
const loadedRuns = new Map(); // promises, by name

// Gives a run's numbers, or null if its file is missing or is of another release.
function loadRun(name) {
  if (loadedRuns.has(name)) return loadedRuns.get(name);
  const script = make("script", { src: `runs/${encodeURIComponent(name)}/compare.js` });
  const loading = new Promise((resolve) => {
    script.onload = script.onerror = () => {
      const isUsable = script.run?.version === RUN_FILE_VERSION;
      if (!isUsable) loadedRuns.delete(name); // The next pick tries again.
      resolve(isUsable ? script.run : null);
    };
  });
  loadedRuns.set(name, loading);
  document.head.append(script);
  return loading;
}

const paragraph = (text, className = "") => make("p", { textContent: text, className });

function holding(tag, properties, children) {
  const element = make(tag, properties);
  element.append(...children);
  return element;
}

// A class or a model as the run's report names it. A file of an earlier release has no short names.
function shortName(run, name) {
  run.shortByName ??= new Map(run.short);
  return run.shortByName.get(name) ?? name;
}

function metricName(run, metric, label = null) {
  const name = run.metrics[metric].name[facts.lang];
  return label === null ? name : say("metric.of_class", { metric: name, label: quoted(shortName(run, label)) });
}

// Marks the name of a change's metric or class, if it is pooled where the summary gives means.
const markedIfPooled = (change, title) => (change.isPooled ? say("scope.title", { title }) : title);

// What a sentence or a row can say of a change.
function changeTexts(run, change) {
  const value = (number) => decimal(Number(number.toFixed(12)), run.digits);
  return {
    model: shortName(run, change.model),
    metric: markedIfPooled(change, metricName(run, change.metric, change.label)),
    before: value(change.before),
    after: value(change.before + change.difference),
    difference: difference(change.difference, run.digits),
    level: run.level,
    low: difference(change.low, run.digits),
    high: difference(change.high, run.digits),
  };
}

function changeRow(run, change, isByClass, isBold) {
  const texts = changeTexts(run, change);
  const heading = texts.metric[0].toUpperCase() + texts.metric.slice(1);
  const subject = isByClass ? markedIfPooled(change, shortName(run, change.label)) : heading;
  const isCut = change.label !== null && shortName(run, change.label) !== change.label;
  const note = (text, isShown) => (isShown ? [make("small", { textContent: text })] : []);
  const cell = (...content) => holding("td", {}, content);
  return holding("tr", {}, [
    holding("th", { scope: "row", ...(isCut && { title: change.label }) }, [subject, ...note(texts.model, run.models.length > 1)]),
    cell(isBold ? make("b", { textContent: texts.difference }) : texts.difference),
    cell(`[${texts.low}, ${texts.high}]`),
    cell(texts.before),
    cell(texts.after),
    cell(pValue(change.p, 1 - run.confidence), ...note(say("changes.not_paired"), !change.paired)),
  ]);
}

// Tabulates changes, either of several metrics or of the classes' F1. The change comes first, for a phone.
function changeTable(run, changes, { title, isByClass = false, isBold = () => true }) {
  const heads = [
    say(isByClass ? "table.class" : "table.metric"),
    say("changes.change"),
    say("table.interval", { level: run.level }),
    say("changes.before"),
    say("changes.now"),
    "p",
  ].map((text, at) => make("th", { scope: "col", textContent: text, className: at === 0 ? "text" : "" }));
  const rows = changes.slice(0, MOST_CHANGE_ROWS).map((change) => changeRow(run, change, isByClass, isBold(change)));
  const table = holding("table", {}, [holding("thead", {}, [holding("tr", {}, heads)]), holding("tbody", {}, rows)]);
  const parts = [holding("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: title }, [table])];
  if (rows.length < changes.length) {
    parts.push(paragraph(say("table.first_rows", { shown: rows.length, count: amount(changes.length) }), "caption"));
  }
  return holding("div", { className: "table" }, parts);
}

function pairingSentence({ changes, sameExamples }) {
  if (changes.every((change) => change.paired)) return say("changes.paired");
  if (changes.some((change) => change.paired)) return say("changes.partly");
  return say(sameExamples ? "changes.unpaired" : "changes.other");
}

// Says whether the numbers really moved, and by how much.
function describeChange(run, earlierName, { outcome, overall, falls }) {
  const name = quoted(earlierName);
  const ofModel = run.models.length > 1 ? "_of" : "";
  let headline = say(`changes.${outcome}`, { name });
  if (falls.length > 0) {
    const [fall] = falls;
    const metric = markedIfPooled(fall, metricName(run, fall.metric));
    const names = { name, metric, label: quoted(shortName(run, fall.label)) };
    headline = say(`changes.class_fell${ofModel}`, { ...changeTexts(run, fall), ...names });
  }
  return { headline, went: overall ? say(`changes.went${ofModel}`, changeTexts(run, overall)) : "" };
}

function comparisonVerdict(run, earlier, earlierName, comparison) {
  const { headline, went } = describeChange(run, earlierName, comparison);
  const parts = [paragraph(headline, "headline"), paragraph(sentences(went, pairingSentence(comparison)))];
  if (run.positive && earlier.positive && run.positive !== earlier.positive) {
    parts.push(paragraph(say("compare.positive_differs"), "caution"));
  }
  const tone = { worse: "failed", better: "decided", chance: "plain" }[comparison.outcome];
  return holding("div", { className: `verdict ${tone}` }, parts);
}

function changesByClass(run, { changes, moved }) {
  const tested = ofClasses(changes, "f1");
  if (tested.length === 0) return [];
  const title = say("changes.by_class");
  const parts = [make("h3", { textContent: title }), paragraph(say(moved.length ? "changes.holm" : "changes.no_class"))];
  if (moved.length > 0) parts.push(changeTable(run, moved, { title, isByClass: true }));
  const others = largestDropFirst(tested.filter((change) => !moved.includes(change)));
  if (others.length > 0) {
    const summary = make("summary", { textContent: say("changes.other_classes") });
    const table = changeTable(run, others, { title: summary.textContent, isByClass: true, isBold: () => false });
    parts.push(holding("details", {}, [summary, table]));
  }
  return parts;
}

function changeTables(run, comparison) {
  const { changes, falls } = comparison;
  const isBold = (change) => change.p < 1 - run.confidence;
  const overall = changes.filter((change) => change.isOverall);
  const parts = [changeTable(run, overall, { title: say("changes.title"), isBold })];
  parts.push(paragraph(say("compare.bold"), "caption"));
  if (falls.length > 0) {
    const title = say("changes.falls");
    parts.push(make("h3", { textContent: title }), changeTable(run, falls, { title }));
    parts.push(paragraph(say("changes.falls_key"), "caption"));
  }
  return [...parts, ...changesByClass(run, comparison)];
}

const seriesOfRun = (name) => facts.series.find(({ runs }) => runs.some(([each]) => each === name));

// Gives { answer, tables } for two runs' names. The answer may be why they cannot be compared.
async function describeTwoRuns(before, now) {
  const refusal = (key, name) => ({ answer: paragraph(say(key, { name: quoted(name) }), "caution"), tables: [] });
  const unknown = [before, now].find((name) => !seriesOfRun(name));
  if (unknown) return refusal("compare.unknown", unknown);
  if (seriesOfRun(before) !== seriesOfRun(now)) return refusal("compare.other_series", before);
  if (before === now) return refusal("compare.same", now);
  const [earlier, run] = await Promise.all([before, now].map(loadRun));
  if (!earlier || !run) return refusal("compare.not_loaded", earlier ? now : before);
  const comparison = compareRuns(run, earlier);
  if (!comparison.outcome) return refusal("changes.nothing");
  return { answer: comparisonVerdict(run, earlier, before, comparison), tables: changeTables(run, comparison) };
}

const runOptions = ({ runs }) => runs.map(([name, day]) => new Option(`${name} · ${day}`, name));

function startTwoRuns() {
  const box = document.getElementById("compare");
  if (!box) return;
  Object.assign(payload.sentences, facts.sentences);
  const [beforePicker, nowPicker] = all("select", box);
  const [prompt] = beforePicker.options;
  const [answerBox, tablesBox, link] = [".answer", ".tables", ".permalink"].map((each) => box.querySelector(each));
  nowPicker.append(...facts.series.map((each) => holding("optgroup", { label: each.title }, runOptions(each))));

  const pick = () => {
    const isOfOneSeries = seriesOfRun(beforePicker.value) === seriesOfRun(nowPicker.value);
    choose({ before: isOfOneSeries ? beforePicker.value : null, now: nowPicker.value }, box);
  };
  beforePicker.addEventListener("change", pick);
  nowPicker.addEventListener("change", pick);

  let listedSeries = null;
  let latestPick = 0;
  watch(["before", "now"], async () => {
    const thisPick = ++latestPick;
    const before = state.get("before");
    // A link without `now` is to the series' latest run, whichever that is by then.
    const chosenSeries = seriesOfRun(state.get("now")) ?? seriesOfRun(before) ?? facts.series[0];
    const now = state.get("now") || chosenSeries.runs[0][0];
    if (listedSeries !== chosenSeries) beforePicker.replaceChildren(prompt, ...runOptions(chosenSeries));
    listedSeries = chosenSeries;
    nowPicker.value = seriesOfRun(now) ? now : chosenSeries.runs[0][0];
    beforePicker.value = seriesOfRun(before) === chosenSeries ? before : "";

    const { answer, tables } = before ? await describeTwoRuns(before, now) : { answer: "", tables: [] };
    if (thisPick !== latestPick) return; // A slow file must not cover a later pick.
    answerBox.replaceChildren(answer);
    tablesBox.replaceChildren(...tables);
    link.hidden = tables.length === 0;
    link.href = before ? `#compare&${new URLSearchParams({ before, now })}` : "#compare";
    // Until now the page may have been too short to scroll so far.
    if (thisPick === 1 && before && section === box.id) box.scrollIntoView();
  });
}
