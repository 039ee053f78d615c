// Fβ of the predictions, at a β that the reader types.

function fOfClass({ tp, fp, fn }, at) {
  return fScore(tp[at], fp[at], tp[at] + fn[at], chosenBeta());
}

// A class that is neither true nor predicted anywhere takes no part.
function macroF(counts) {
  const values = counts.tp.map((_, at) => fOfClass(counts, at)).filter((value) => !Number.isNaN(value));
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function showF() {
  const listed = (value) => series(facts.counts.filter(({ m }) => !hiddenModels().includes(m)).map((counts) => (
    facts.counts.length > 1 ? `${payload.styles[counts.m].name} ${rate(value(counts))}` : rate(value(counts))
  ))) ?? "–";
  const beta = exact(chosenBeta());
  const ofClass = facts.classes && { label: quoted(className(chosenClass())), of_class: listed((counts) => fOfClass(counts, chosenClass())) };
  document.getElementById("typed-f").textContent = say(ofClass ? "script.f_macro" : "script.f", { beta, values: listed(macroF), ...ofClass });
}

function startBeta() {
  all("input.beta").forEach((input) => bindNumber(input, "beta", chosenBeta, 1e-3));
  watch(["beta"], () => all("[data-f]").forEach((name) => (name.textContent = name.dataset.f.replace("β", exact(chosenBeta())))));
  if (document.getElementById("typed-f")) watch(["beta", "class", "hide"], showF);
}
