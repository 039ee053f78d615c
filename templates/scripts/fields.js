// The fields in which a reader types a number. A field gives the number that was meant, or says which is in use.

const PLAIN_NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const IN_THOUSANDS = /^[-+]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d*)?$/;
const WITH_DECIMAL_COMMA = /^[-+]?(0?,\d+|\d+,\d{0,2})$/;
const FULL_WIDTH_OFFSET = 0xfee0;

// Turns what a Chinese keyboard types into ASCII. Unicode's own normalising would also turn 10² into 102.
function asAscii(text) {
  return text
    .replace(/[\uff01-\uff5e]/g, (character) => String.fromCharCode(character.charCodeAt(0) - FULL_WIDTH_OFFSET))
    .replace(/\s/g, " ")
    .replaceAll("。", ".")
    .replaceAll("−", "-");
}

// Reads a number that the reader typed, or gives NaN. 1,500 is in thousands, as the page prints it; 1,5 can only be 1.5.
function typed(text) {
  let plain = asAscii(text ?? "").trim();
  if (IN_THOUSANDS.test(plain)) plain = plain.replace(/[, '’]/g, "");
  else if (WITH_DECIMAL_COMMA.test(plain)) plain = plain.replace(",", ".");
  const value = Number(plain);
  return PLAIN_NUMBER.test(plain) && Number.isFinite(value) ? value : NaN;
}

// Says why a typed value cannot be used, and which is used instead; "" if it can.
function objectionTo(value, least, used) {
  if (Number.isNaN(value)) return say("script.not_a_number", { used: exact(used) });
  if (value >= least && value <= LARGEST_NUMBER) return "";
  const [lowest, highest] = [least, LARGEST_NUMBER].map((limit) => trueMinus(significant(limit, 6)));
  return say("script.out_of_range", { least: lowest, most: highest, used: exact(used) });
}

// Adds a line for a field's objections, under the row of controls that the field is in.
function addObjectionLine(input) {
  const id = `objection-${all(".objection").length}`;
  const line = make("p", { id, className: "objection", role: "status" });
  input.closest(".fields").after(line);
  input.setAttribute("aria-describedby", id);
  return line;
}

// Keeps a field and a number in the state in step. What is being typed is left alone.
// `current` gives the number in force, which may also depend on `otherKeys`.
function bindNumber(input, key, current, least, otherKeys = []) {
  const objectionLine = addObjectionLine(input);
  const check = () => {
    const objection = objectionTo(typed(input.value), least, current());
    objectionLine.textContent = objection;
    input.setAttribute("aria-invalid", objection !== "");
    const wideCharacters = input.value.match(/[^\x00-\u2fff]/g) ?? [];
    input.style.setProperty("--characters", input.value.length + wideCharacters.length);
  };
  const showCurrent = () => {
    input.value = exact(current());
    check();
  };
  const isUsable = () => objectionTo(typed(input.value), least, current()) === "";

  input.addEventListener("input", () => {
    if (isUsable()) choose({ [key]: typed(input.value) }, input, true);
    check();
  });
  // Once the reader is done, the field shows how it was read. Unusable text stays, beside the objection to it.
  input.addEventListener("change", () => {
    if (isUsable()) showCurrent();
  });
  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") showCurrent();
  });
  watch([key, ...otherKeys], () => {
    if (typed(input.value) !== current()) showCurrent();
  });
}
