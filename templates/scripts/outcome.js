// What a run's changes add up to, as `outcome.py` and `regressions.py` in `reportgen/changes` judge them.

const LEAST_FALL = 0.05;
const SHARE_OF_LEVEL = { recall: 1, precision: 0.5 };
const LEVEL_FOR_OTHER_METRICS = 0.1;

const ofClasses = (changes, metric) => changes.filter((change) => change.metric === metric && change.label !== null);
const clearestFirst = (changes) => [...changes].sort((a, b) => a.p - b.p);
const largestDropFirst = (changes) => [...changes].sort((a, b) => a.difference - b.difference);

// McNemar's exact test where the flipped rows can be counted, with the least p that these rows could have given.
function testOfFall({ flips, p }) {
  if (!flips) return { p, leastP: 0 };
  const [lost, gained] = flips;
  return { p: lost <= gained ? 1 : binomialHalfTail(gained, lost + gained), leastP: 0.5 ** (lost + gained) };
}

function taroneLevel(tests, alpha) {
  const ascending = tests.map(({ leastP }) => leastP).sort((a, b) => a - b);
  let shares = 1;
  while (shares < ascending.length && ascending[shares] <= alpha / shares) shares += 1;
  return alpha / shares;
}

function regressedClasses(run, changes) {
  const falls = Object.entries(SHARE_OF_LEVEL).flatMap(([metric, share]) => {
    const tested = ofClasses(changes, metric);
    const tests = tested.map(testOfFall);
    const level = taroneLevel(tests, share * (1 - run.confidence));
    return tested.filter((_, at) => tests[at].p <= level);
  });
  return largestDropFirst(falls.filter((fall) => fall.difference <= -LEAST_FALL));
}

// The changes in a class's F1 that stand after Holm's correction.
function classesThatMoved(run, changes) {
  const tested = clearestFirst(ofClasses(changes, "f1"));
  const firstByChance = tested.findIndex(({ p }, rank) => (tested.length - rank) * p >= 1 - run.confidence);
  return largestDropFirst(firstByChance < 0 ? tested : tested.slice(0, firstByChance));
}

// Gives { outcome, change } for the overall changes, or null if there are none.
function howAveragesMoved(run, changes) {
  const ofPrimary = changes.filter((change) => change.isPrimary);
  const ofOthers = changes.filter((each) => each.isOverall && !each.isPrimary && run.metrics[each.metric].hasDirection);
  const standing = (tested, level) => clearestFirst(tested.filter(({ p }) => p < level / tested.length));
  const level = 1 - run.confidence;
  const real = [...standing(ofPrimary, level), ...standing(ofOthers, LEVEL_FOR_OTHER_METRICS * level)];
  const drop = real.find((change) => change.difference > 0 !== run.metrics[change.metric].higherIsBetter);
  if (drop) return { outcome: "worse", change: drop };
  if (real.length > 0) return { outcome: "better", change: real[0] };

  const tested = ofPrimary.length > 0 ? ofPrimary : ofOthers;
  const change = tested.find(({ model }) => model === run.leader) ?? tested[0];
  return change ? { outcome: "chance", change } : null;
}

// A binary task's overall recall or precision is the very number of its positive class.
function repeatsFall(run, overall, fall) {
  return overall.model === fall.model && overall.metric === fall.metric && run.positive === fall.label;
}

// Tests a run against an earlier one. The outcome is null if they have no number in common.
function compareRuns(run, earlier) {
  const changes = changesSince(run, earlier);
  const falls = regressedClasses(run, changes);
  const ofAverages = howAveragesMoved(run, changes);
  const isRepeat = ofAverages && falls.length > 0 && repeatsFall(run, ofAverages.change, falls[0]);
  return {
    changes,
    falls,
    moved: classesThatMoved(run, changes),
    outcome: falls.length > 0 ? "worse" : (ofAverages?.outcome ?? null),
    overall: ofAverages && !isRepeat ? ofAverages.change : null,
    sameExamples: haveSameExamples(run, earlier),
  };
}
