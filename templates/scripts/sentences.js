// Sentences with their entities marked, as `render/sections/mistakes/sentences.py` marks them for print.
// Only a page of entities has this file, or a site's shared script.

const CONTEXT = 60; // characters that a folded text keeps on either side of what matters
const STYLES = ["", "right", "wrong", "listed"]; // Where entities nest, the later style wins.

function optionKey(total) {
  return total === 1 && "script.list_option_one" in payload.sentences ? "script.list_option_one" : "script.list_option";
}

// Unpacks a sentence. An entity is listed if it puts the sentence in the open list.
function sentenceOf(index, list) {
  const [column, more, ...packed] = facts.sentences.cards[index];
  const entities = packed.map(([start, end, truth, predicted, error, note]) => {
    const lists = [`cell-${truth}-${predicted}`, ...(error ? [error, `class-${truth}`, `class-${predicted}`] : [])];
    const plainStyle = error ? "wrong" : "right";
    return { start, end, truth, predicted, error, note, style: lists.includes(list) ? "listed" : plainStyle };
  });
  return { column, more, entities };
}

// Finds what was searched for in the plain text, so that it may run across brackets.
function foundStretches(text, wanted) {
  let end = 0;
  return highlighted(text, wanted).flatMap((part) => {
    const start = end;
    end += (part.textContent ?? part).length;
    return part.textContent ? [{ start, end }] : [];
  });
}

// Widens a stretch by some context: to whole words where a space is near, and never to half a character.
function withContext(text, { start, end }) {
  const before = text.slice(0, Math.max(0, start - CONTEXT)).replace(/(?<= )\S{1,15}$|[\ud800-\udbff]$/, "");
  const after = text.slice(end + CONTEXT).replace(/^\S{1,15}(?= )|^[\udc00-\udfff]/, "");
  return { start: before.length, end: text.length - after.length };
}

// The stretches that a folded text keeps: around the list's entities, or else the errors, and around what was found.
function stretchesInView(text, entities, found) {
  const ofStyle = (style) => entities.filter((entity) => entity.style === style);
  const leading = [ofStyle("listed"), ofStyle("wrong")].find((some) => some.length) ?? [{ start: 0, end: 0 }];
  const stretches = [...leading, ...found].map((stretch) => withContext(text, stretch));
  const touches = (entity) => stretches.some(({ start, end }) => entity.start < end && entity.end > start);
  for (const entity of entities) if (touches(entity)) stretches.push(entity);
  return stretches;
}

// Puts brackets into a text. One that closes while a later one is open names its type again.
function bracketed(text, spans, found, inView) {
  const covers = (stretches, place) => stretches.some(({ start, end }) => start <= place && place < end);
  const bracket = (textContent, { style }) => make("span", { className: `bracket-piece ${style}`, textContent });
  const shownSpans = spans.filter((span) => inView.some(({ start, end }) => start <= span.start && span.end <= end));
  shownSpans.sort((a, b) => b.end - a.end);
  const ends = [...shownSpans, ...found, ...inView].flatMap(({ start, end }) => [start, end]);
  const places = [...new Set([0, text.length, ...ends])].sort((a, b) => a - b);

  const parts = [];
  const open = [];
  places.forEach((place, step) => {
    for (const span of open.filter(({ end }) => end === place).reverse()) {
      parts.push(bracket(span === open.at(-1) ? "]" : ` ${span.name}]`, span));
      open.splice(open.indexOf(span), 1);
    }
    for (const span of shownSpans.filter(({ start }) => start === place)) {
      parts.push(bracket(`[${span.name} `, span));
      if (span.end > place) open.push(span);
      else parts.push(bracket("]", span));
    }
    if (place === text.length) return;
    if (covers(inView, place)) {
      const style = STYLES.findLast((name) => open.some((span) => span.style === name)) ?? "";
      const textContent = text.slice(place, places[step + 1]);
      parts.push(make(covers(found, place) ? "mark" : "span", { className: `text-piece ${style}`, textContent }));
    } else if (parts.at(-1) !== " … ") parts.push(" … ");
  });
  return parts;
}

// The true entities in one line and the predicted ones in another, or both in one where they agree.
function taggedLines(text, entities, found, inView) {
  const sides = entities.some(({ error }) => error) ? ["truth", "predicted"] : ["both"];
  return sides.map((side) => {
    const named = entities.map((entity) => ({ ...entity, name: facts.sentences.types[entity[side] ?? entity.truth] }));
    const words = make("span", { dir: "auto" });
    words.append(...bracketed(text, named.filter(({ name }) => name !== undefined), found, inView));
    const line = make("p", { className: "tagged" });
    line.append(make("small", { textContent: say(`script.${side}`) }), " ", words);
    return line;
  });
}

// A long text is folded around what matters, and has a button that unfolds it.
function taggedElements(text, entities, wanted) {
  const found = foundStretches(text, wanted);
  const whole = [{ start: 0, end: text.length }];
  if (lengthOnScreen(text) <= LONG_TEXT / 2) return taggedLines(text, entities, found, whole);

  const folded = taggedLines(text, entities, found, stretchesInView(text, entities, found));
  const unfolded = taggedLines(text, entities, found, whole);
  if (folded[0].textContent.length + CONTEXT > unfolded[0].textContent.length) return unfolded;
  const lines = make("div");
  lines.append(...folded);
  const button = make("button", { className: "link", textContent: say("script.whole_text"), ariaExpanded: false });
  button.addEventListener("click", () => {
    const wasFolded = lines.contains(folded[0]);
    lines.replaceChildren(...(wasFolded ? unfolded : folded));
    button.ariaExpanded = wasFolded;
    button.textContent = say(wasFolded ? "script.less_text" : "script.whole_text");
  });
  return [lines, button];
}

// Says in words what became of the entities. Those of the open list come first, after a pointer.
function notesElement(entities, more) {
  const notes = make("p", { className: "entity-notes" });
  const told = entities.filter(({ note }) => note);
  for (const { note } of told.filter(({ style }) => style === "listed")) {
    const pointer = make("span", { textContent: "▸", role: "img", ariaLabel: say("script.in_list") });
    const line = make("strong");
    line.append(pointer, " ", note);
    notes.append(line, " ");
  }
  const others = told.filter(({ style }) => style !== "listed").map(({ note }) => note);
  for (const textContent of more ? [...others, more] : others) notes.append(make("span", { textContent }), " ");
  return notes;
}

// Puts a card's sentence before the elements of its other columns.
function withSentence(columns, index, cells, wanted, list) {
  const { column, more, entities } = sentenceOf(index, list);
  const tagged = column === null ? [] : taggedElements(cells[column], entities, wanted);
  return [tagged, notesElement(entities, more), ...columns.filter((_, place) => place !== column)];
}
