// The report's data, and its sentences and values as `reportgen/render/wording/language.py` and `view.py` make them.

const payload = JSON.parse(document.getElementById("payload").textContent);
const { facts } = payload;
const specs = sharedSpecs ?? payload.specs;
const reportDigits = facts.digits ?? 3;

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const clamped = (value, least, most) => Math.min(most, Math.max(least, value));

// Chinese sentences leave a space around each value, which is right only if the value is Latin.
function isWide(char) {
  return document.documentElement.lang.startsWith("zh") && /[\u3000-\u9fff\uff00-\uffef“”]/.test(char);
}

// Fills in one of the report's sentences.
function say(key, values = {}) {
  return payload.sentences[key].replace(/( ?){(\w+)}( ?)/g, (_, spaceBefore, name, spaceAfter) => {
    const text = String(values[name]);
    const before = isWide(text[0]) ? "" : spaceBefore;
    const after = isWide(text.at(-1)) ? "" : spaceAfter;
    return before + text + after;
  });
}

// Joins sentences, and skips empty ones.
const sentences = (...texts) => texts.filter(Boolean).join(say("join.sentences"));

// Joins items as "a, b and c". `count` is how many there are in all, if these are only the first.
function series(items, count = items.length) {
  const comma = say("join.comma");
  if (count > items.length) return say("join.more", { items: items.join(comma), count: amount(count - items.length) });
  if (items.length <= 1) return items[0];
  return say("join.last", { items: items.slice(0, -1).join(comma), last: items.at(-1) });
}

const className = (index) => facts.short[index] ?? facts.classes[index];
const quoted = (name) => say("join.quoted", { name });
const rate = (value) => decimal(value, reportDigits);

// Three significant digits and no exponent, for values of any size. One just under 1 must not look like 1.
function threeDigits(value) {
  if (value > 0.9 && value < 1) return rate(value);
  return trueMinus(String(roundedToSignificant(value, 3)));
}

// The formats that a chart's tooltip can name. See `Tip` in `reportgen/render/charts/parts.py`.
const formats = {
  exact,
  percent,
  rate,
  count: amount,
  text: String,
  value: (value) => decimal(value, reportDigits + 1),
  small: threeDigits,
};
