// Numbers as a reader sees them. Each function gives the same text as its namesake in `reportgen/words/numbers.py`,
// and `tests/words/test_numbers.py` compares the two. This file needs no other.

const DASH = "–";
const NO_DIFFERENCE = 1e-12;
const MOST_DIFFERENCE_DIGITS = 12;
const MOST_P_VALUE_DIGITS = 9;
const SMALL_P_VALUE = 0.001;
const numberFormats = new Map(); // They are slow to make.

const trueMinus = (text) => text.replaceAll("-", "−");

// Rounds a half away from zero. Given text, Intl rounds that decimal form; `toFixed` would round the binary value.
function formatted(value, options) {
  const key = JSON.stringify(options);
  if (!numberFormats.has(key)) {
    numberFormats.set(key, new Intl.NumberFormat("en", { useGrouping: false, ...options }));
  }
  return numberFormats.get(key).format(Object.is(value, -0) ? "-0" : String(value));
}

function fixed(value, digits, useGrouping = false) {
  return formatted(value, { minimumFractionDigits: digits, maximumFractionDigits: digits, useGrouping });
}

const rounded = (value, digits) => Number(fixed(value, digits));
const roundedToSignificant = (value, digits) => Number(formatted(value, { maximumSignificantDigits: digits }));

// Writes all of a value's digits. Like Python, it uses an exponent under 0.0001, and from 10 ** `largeExponent` up.
function allDigits(value, largeExponent) {
  const [mantissa, exponentText] = value.toExponential().split("e");
  const exponent = Number(exponentText);
  if (!Number.isFinite(value) || (exponent >= -4 && exponent < largeExponent)) return String(value);
  const sign = exponent < 0 ? "-" : "+";
  return `${mantissa}e${sign}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

const significant = (value, digits) => allDigits(roundedToSignificant(value, digits), digits);
const exact = (value) => trueMinus(allDigits(value, 16));

// A value with its sign, and with more digits where it would round to nothing.
function difference(value, digits) {
  if (Math.abs(value) < NO_DIFFERENCE) return fixed(0, digits);
  while (digits < MOST_DIFFERENCE_DIGITS && rounded(value, digits) === 0) digits += 1;
  const sign = value < 0 ? "−" : "+";
  return sign + fixed(Math.abs(value), digits);
}

// A metric's value. One that would round to 1 or to 0 without being it reads >0.999 or <0.001.
function decimal(value, digits) {
  if (!Number.isFinite(value)) return DASH;
  const text = fixed(value + 0, digits); // Adding zero drops the sign of -0.
  const shown = Number(text);
  if (shown === 1 && value < 1) return `>${fixed(1 - 10 ** -digits, digits)}`;
  if (shown === 0 && value > 0) return `<${fixed(10 ** -digits, digits)}`;
  if (shown === 0 && value < 0) return difference(value, digits);
  return trueMinus(text);
}

// A share as a percentage. One that would round to all or to none reads >99.9% or <0.1%.
function percent(share, digits = 1) {
  const shown = rounded(share, digits + 2); // Multiplying first would move a half.
  if (shown === 1 && share < 1) return `>${fixed(100 - 10 ** -digits, digits)}%`;
  if (shown === 0 && share > 0) return `<${fixed(10 ** -digits, digits)}%`;
  return `${fixed(100 * shown, digits)}%`;
}

// A count, which has a fraction if rows are weighted.
function amount(value) {
  if (Number.isInteger(value)) return fixed(value, 0, true);
  return value >= 10 ? fixed(value, 1, true) : significant(value, 3);
}

// A p-value, with enough digits to stay on its side of the significance level.
function pValue(p, level) {
  if (p < SMALL_P_VALUE) {
    return level > SMALL_P_VALUE ? `<${SMALL_P_VALUE}` : p.toExponential(1).replace(/(?<=e[+-])\d$/, "0$&");
  }
  const looksSignificant = (digits) => rounded(p, digits) < rounded(level, MOST_P_VALUE_DIGITS);
  let digits = 3;
  while (digits < MOST_P_VALUE_DIGITS && looksSignificant(digits) !== p < level) digits += 1;
  return fixed(p, digits);
}
