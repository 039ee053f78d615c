// Fβ of the predictions, at a β that the reader types.

function fOfClass({ tp, fp, fn }, index) {
  const positives = tp[index] + fn[index];
  return fScore(tp[index], fp[index], positives, chosenBeta());
}

// A class that is neither true nor predicted anywhere takes no part.
function macroF(counts) {
  const ofClasses = counts.tp.map((_, index) => fOfClass(counts, index));
  const defined = ofClasses.filter((value) => !Number.isNaN(value));
  return defined.reduce((sum, value) => sum + value, 0) / defined.length;
}

function microF({ tp, fp, fn }) {
  const total = (counts) => counts.reduce((sum, count) => sum + count, 0);
  return fScore(total(tp), total(fp), total(tp) + total(fn), chosenBeta());
}

// Lists a value for each model on show, after its name if the report has several.
function listForModels(valueOf) {
  const shown = facts.counts.filter(({ m }) => !isHidden(m));
  const items = shown.map((counts) => {
    const value = rate(valueOf(counts));
    return facts.counts.length > 1 ? `${payload.styles[counts.m].name} ${value}` : value;
  });
  return series(items) ?? DASH;
}

function describeF() {
  const beta = exact(chosenBeta());
  const values = listForModels(facts.average === "micro" ? microF : macroF);
  if (!facts.classes) return say("script.f", { beta, values });
  const label = quoted(className(chosenClass()));
  const ofClass = listForModels((counts) => fOfClass(counts, chosenClass()));
  return say(`script.f_${facts.average}`, { beta, values, label, of_class: ofClass });
}

function showBetaInHeadings() {
  for (const heading of all("[data-f]")) {
    heading.textContent = heading.dataset.f.replace("β", exact(chosenBeta()));
  }
  for (const cell of all('[data-reading="f"]')) cell.dataset.label = `F${exact(chosenBeta())}`;
}

function startBeta() {
  for (const input of all("input.beta")) bindNumber(input, "beta", chosenBeta, LEAST_BETA);
  watch(["beta"], showBetaInHeadings);
  const sentence = document.getElementById("typed-f");
  if (sentence) watch(["beta", "class", "hide"], () => (sentence.textContent = describeF()));
}
