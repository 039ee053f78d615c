// Tail areas, as their namesakes in `reportgen/core/distributions.py` give them. This file needs no other.

const BISECTIONS = 46;

// Stirling's series, once the argument has been raised to where that is exact.
function logGamma(x) {
  if (x < 20) return logGamma(x + 1) - Math.log(x);
  const correction = 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5) - 1 / (1680 * x ** 7);
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + correction;
}

// P(|Z| >= z): by the series of the normal integral near the middle, and by Laplace's continued fraction in the tail.
function normalTails(z) {
  const density = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  let nested = z;
  if (z < 3) {
    for (let step = 60; step > 0; step -= 1) nested = z + (nested * z * z) / (2 * step + 1);
    return 1 - 2 * density * nested;
  }
  for (let step = 100; step > 0; step -= 1) nested = z + step / nested;
  return (2 * density) / nested;
}

// The continued fraction of DLMF 8.17.22, by Lentz's method.
function betaFraction(a, b, x) {
  const tiny = 1e-300;
  let [value, forward, backward] = [1, 1, 0];
  for (let step = 1; step < 2e6; step += 1) {
    const m = Math.floor(step / 2);
    const top = step % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    const term = (top * x) / ((a + step - 1) * (a + step));
    backward = 1 / (1 + term * backward || tiny);
    forward = 1 + term / forward || tiny;
    value *= forward * backward;
    if (Math.abs(forward * backward - 1) < 1e-15) break;
  }
  return 1 / value;
}

// `rest` is 1 - x, given apart to keep its precision.
function incompleteBeta(a, b, x, rest) {
  if (x <= 0 || rest <= 0) return Number(x > 0);
  const scale = Math.exp(logGamma(a + b) - logGamma(a) - logGamma(b) + a * Math.log(x) + b * Math.log(rest));
  if (x < (a + 1) / (a + b + 2)) return (scale * betaFraction(a, b, x)) / a;
  return 1 - (scale * betaFraction(b, a, rest)) / b;
}

function twoSidedP(statistic, df) {
  const square = statistic ** 2;
  if (df === Infinity || square === Infinity) return normalTails(Math.abs(statistic));
  return incompleteBeta(df / 2, 0.5, df / (df + square), square / (df + square));
}

function criticalValue(confidence, df) {
  const isBeyond = (statistic) => twoSidedP(statistic, df) <= 1 - confidence;
  let [low, high] = [0, 1];
  while (!isBeyond(high) && high < Infinity) [low, high] = [high, 2 * high];
  for (let step = 0; step < BISECTIONS; step += 1) {
    const middle = (low + high) / 2;
    if (isBeyond(middle)) high = middle;
    else low = middle;
  }
  return high;
}

function binomialHalfTail(successes, trials) {
  return successes >= trials ? 1 : incompleteBeta(trials - successes, successes + 1, 0.5, 0.5);
}
