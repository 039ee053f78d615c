// Numbers and sentences, as `render/numbers.py` and `render/language.py` make them.

const payload = JSON.parse(document.getElementById("payload").textContent);
const { facts } = payload;
const specs = sharedSpecs ?? payload.specs;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const trueMinus = (text) => text.replace(/^-/, "−");

// Chinese sentences leave a space around each value, which is right only if the value is Latin.
const isWide = (char) => document.documentElement.lang.startsWith("zh") && /[\u3000-\u9fff\uff00-\uffef“”]/.test(char);

function say(key, values = {}) {
  return payload.sentences[key].replace(/( ?){(\w+)}( ?)/g, (_, before, name, after) => {
    const text = String(values[name]);
    return (isWide(text[0]) ? "" : before) + text + (isWide(text.at(-1)) ? "" : after);
  });
}

function series(items, count = items.length) {
  const comma = say("join.comma");
  if (count > items.length) return say("join.more", { items: items.join(comma), count: count - items.length });
  return items.length > 1 ? say("join.last", { items: items.slice(0, -1).join(comma), last: items.at(-1) }) : items[0];
}

// Rounding never makes a value look perfect, or look like nothing.
function decimal(value, digits = facts.digits ?? 3) {
  if (!Number.isFinite(value)) return "–";
  const text = value.toFixed(digits);
  const step = 10 ** -digits;
  if (Number(text) === 1 && value < 1) return `>${(1 - step).toFixed(digits)}`;
  return Number(text) === 0 && value > 0 ? `<${step.toFixed(digits)}` : trueMinus(text);
}

function percent(share, digits = 1) {
  const text = (100 * share).toFixed(digits);
  const step = 10 ** -digits;
  if (Number(text) === 100 && share < 1) return `>${(100 - step).toFixed(digits)}%`;
  return Number(text) === 0 && share > 0 ? `<${step.toFixed(digits)}%` : `${text}%`;
}

function amount(value) {
  return value.toLocaleString("en", value >= 10 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 3 });
}

const exact = (value) => trueMinus(String(value));

const formats = {
  exact,
  percent,
  count: amount,
  rate: decimal,
  text: String,
  value: (value) => decimal(value, (facts.digits ?? 3) + 1),
  small: (value) => (value > 0.9 && value < 1 ? decimal(value) : exact(Number(value.toPrecision(3)))),
};

// A typed number, or NaN. A decimal comma will do.
function typed(text) {
  const plain = (text ?? "").normalize("NFKC").trim().replace("−", "-").replace(/^(-?0?),|^(-?\d+),(?=\d{1,2}$)/, "$1$2.");
  return plain === "" || !Number.isFinite(Number(plain)) ? NaN : Number(plain);
}

const className = (at) => facts.short[at] ?? facts.classes[at];
const quoted = (name) => say("join.quoted", { name });
