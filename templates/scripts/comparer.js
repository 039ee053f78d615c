// The changes between two runs, as `comparer.py` and `matching.py` in `reportgen/changes` test them. The reasons are
// given there. A run is what `reportgen/site/comparable.py` prepares, and a side is { run, model, estimate }.
// `tests/site/test_any_two_runs.py` holds this file and `outcome.js` to Python. They need only `distributions.js`.

const NEGLIGIBLE_ERROR = 1e-12;
const MOST_DF = 1000;

const sumOf = (values) => values.reduce((total, value) => total + value, 0);
const numberKey = ({ metric, label }) => JSON.stringify([metric, label ?? null]);

function bucketSums({ sums, unit }) {
  const bytes = new DataView(Uint8Array.from(atob(sums), (char) => char.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 2 }, (_, bucket) => unit * bytes.getInt16(2 * bucket, true));
}

function varianceOfRows(newSums, oldSums) {
  const squares = newSums.map((sum, bucket) => (sum - oldSums[bucket]) ** 2);
  const buckets = squares.length;
  const total = sumOf(squares);
  const fourths = sumOf(squares.map((square) => square ** 2));
  const df = fourths ? Math.min(buckets - 1, (3 * total ** 2) / fourths) : Infinity;
  return { value: (total * buckets) / (buckets - 1), df };
}

// The two sides' sketches of a number. Either may be missing.
function likeSketches(now, before) {
  const both = (kind) => [now, before].map(({ run, estimate }) => run.sketches[estimate[kind]]);
  let sketches = both("sketch");
  if (!sketches[1] && before.estimate.isOverFolds && now.estimate.by === before.estimate.by) {
    sketches = both("pooledSketch");
  }
  return sketches.every(Boolean) && sketches[0].label !== sketches[1].label ? both("classlessSketch") : sketches;
}

// The error of a change on the same examples; null if the two cannot be paired.
function pairedError(now, before) {
  const sketches = likeSketches(now, before);
  const sharesBuckets = now.model.examples === before.model.examples && now.model.buckets === before.model.buckets;
  if (!sharesBuckets || !sketches.every(Boolean)) return null;
  const [newSums, oldSums] = sketches.map(bucketSums);
  if (newSums.length !== oldSums.length) return null;

  const ofRows = varianceOfRows(newSums, oldSums);
  const parts = [ofRows, { value: Math.max(...sketches.map(({ step }) => step)) ** 2, df: Infinity }];
  for (const [side, { estimate }] of [now, before].entries()) {
    const { seeds } = sketches[side];
    if (seeds > 1) parts.push({ value: (estimate.seedSd ?? 0) ** 2 / seeds, df: seeds - 1 });
  }
  const variance = sumOf(parts.map(({ value }) => value));
  const noise = sumOf(parts.map(({ value, df }) => value ** 2 / df));
  const df = noise ? Number(Math.min(MOST_DF, variance ** 2 / noise).toFixed(1)) : Infinity;
  const error = Math.sqrt(variance);
  return { below: error, above: error, df, paired: true, ofRows: ofRows.value };
}

function unpairedError(now, before) {
  const areSameSets = now.datasets && now.datasets.names === before.datasets?.names;
  const [newBelow, newAbove] = (areSameSets ? now.datasets : now).arms;
  const [oldBelow, oldAbove] = (areSameSets ? before.datasets : before).arms;
  return { below: Math.hypot(newBelow, oldAbove), above: Math.hypot(newAbove, oldBelow), df: Infinity, paired: false };
}

// How many of a class's examples were lost and how many gained; null where that cannot be told.
function flipsOf(now, before, difference, error) {
  const rows = now.estimate.support;
  if (rows === undefined || !error.paired || !now.run.isOneSample || !before.run.isOneSample) return null;
  const netGain = Math.round(rows * difference);
  const differing = rows ** 2 * error.ofRows + rows * difference ** 2;
  const eachWay = Math.max(0, Math.round((differing - Math.abs(netGain)) / 2));
  return [eachWay + Math.max(0, -netGain), eachWay + Math.max(0, netGain)];
}

function testChange(test, now, before) {
  const difference = Number((now.estimate.value - before.estimate.value).toFixed(12));
  const paired = pairedError(now, before);
  const isSound = paired && (paired.below > NEGLIGIBLE_ERROR || difference === 0);
  const error = isSound ? paired : unpairedError(now.estimate, before.estimate);

  const towardsZero = difference > 0 ? error.below : error.above;
  const critical = criticalValue(now.run.confidence, error.df);
  const widest = now.run.metrics[test.metric].widest ?? Infinity;
  return {
    ...test,
    model: now.model.name,
    before: before.estimate.value,
    difference,
    low: Math.max(-widest, difference - critical * error.below),
    high: Math.min(widest, difference + critical * error.above),
    p: towardsZero ? twoSidedP(difference / towardsZero, error.df) : Number(difference === 0),
    paired: error.paired,
    isPooled: now.run.isJudgedOnMeans && !("by" in now.estimate),
    flips: flipsOf(now, before, difference, error),
  };
}

// Of a number in two runs, the two estimates to set against each other.
function likeEstimates(now, before, bothHaveMeans) {
  const [isMeanNow, wasMean] = [now, before].map(({ summary }) => "by" in summary);
  if (isMeanNow === wasMean || !bothHaveMeans) return [now.summary, before.summary];
  if (isMeanNow && before.mean) return [now.summary, before.mean];
  return [now.pooled ?? now.summary, before.pooled ?? before.summary];
}

// Pairs each model with its namesake in the earlier run, or else with that run's only model.
function counterparts(run, earlier) {
  const onlyModel = earlier.models.length === 1 ? earlier.models[0] : null;
  const pairs = run.models.map((model) => [model, earlier.models.find(({ name }) => name === model.name) ?? onlyModel]);
  return pairs.filter(([, counterpart]) => counterpart);
}

function haveSameExamples(run, earlier) {
  const pairs = counterparts(run, earlier);
  if (pairs.length === 0) pairs.push([run.models[0], earlier.models[0]]);
  const evidence = pairs.flat().every(({ examples }) => examples) ? "examples" : "outline";
  return pairs.every(([ours, theirs]) => ours[evidence] === theirs[evidence]);
}

// Tests each number that both runs have with an interval, and that means the same in both.
function changesSince(run, earlier) {
  const changes = [];
  for (const models of counterparts(run, earlier)) {
    const indexed = models.map(({ numbers }) => new Map(numbers.map((number) => [numberKey(number), number])));
    for (const test of run.tests) {
      const [number, oldNumber] = indexed.map((numbers) => numbers.get(numberKey(test)));
      if (!number || !oldNumber || number.meaning !== oldNumber.meaning) continue;
      const [estimate, oldEstimate] = likeEstimates(number, oldNumber, run.hasMeans && earlier.hasMeans);
      if (!estimate.arms || !oldEstimate.arms) continue;
      const now = { run, model: models[0], estimate };
      const before = { run: earlier, model: models[1], estimate: oldEstimate };
      changes.push(testChange(test, now, before));
    }
  }
  return changes;
}
