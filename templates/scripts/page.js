// Pickers, the theme, and the contents. This file runs last, and starts the others.

const THEME_KEY = "reportgen-theme";

// Brings a chosen row into view within its own scrolling box, and leaves the page where it is.
function reveal(row) {
  const box = row.closest(".scroll");
  const inner = row.getBoundingClientRect();
  const outer = box.getBoundingClientRect();
  const isInView = inner.top >= outer.top + 60 && inner.bottom <= outer.bottom;
  if (!isInView) box.scrollTop += inner.top - outer.top - outer.height / 2;
}

function startClassPicker(select) {
  select.append(...facts.classes.map((_, index) => new Option(className(index), index)));
  select.addEventListener("change", () => {
    if (select.value === "micro") choose({ average: "micro" }, select);
    else chooseClass(select.value, select);
  });
  const offersMicro = select.options[0].value === "micro";
  watch(["class", "average"], () => {
    const showsMicro = offersMicro && isPooled();
    select.value = showsMicro ? "micro" : chosenClass();
  });
}

function markChosenClass() {
  for (const cell of all(".chosen")) cell.classList.remove("chosen");
  for (const cell of all(`:is(th, td)[data-class="${chosenClass()}"]`)) cell.classList.add("chosen");
  if (state.has("class")) all(".long .chosen").forEach(reveal);
}

function startClasses() {
  all("select.classes").forEach(startClassPicker);
  document.addEventListener("click", ({ target }) => {
    const cell = target.closest("th[data-class], td[data-class]");
    if (!cell) return;
    const index = cell.dataset.class;
    chooseClass(index, cell, rowsBeside(cell, `class-${index}`));
  });
  watch(["class"], markChosenClass);
}

// A picker shows one of the panes beside it.
function startPicker(select) {
  const key = select.dataset.picks;
  select.addEventListener("change", () => choose({ [key]: select.value }, select));
  watch([key], () => {
    select.value = state.get(key);
    if (select.selectedIndex < 0) select.selectedIndex = select.querySelector("[selected]")?.index ?? 0;
    for (const pane of all("[data-pane]", select.closest(".picked"))) pane.hidden = pane.dataset.pane !== select.value;
  });
}

// A switch is a key that the state has or lacks. Some remarks are shown only with it.
function startSwitch(box) {
  const key = box.dataset.switch;
  box.addEventListener("change", () => {
    const changes = { [key]: box.checked ? 1 : null };
    if (key === "log") changes.roc = null; // A zoom means something else on another axis.
    choose(changes, box);
  });
  watch([key], () => {
    box.checked = state.has(key);
    for (const remark of all(`[data-with="${key}"]`)) remark.hidden = !box.checked;
  });
}

function startPickers() {
  all("select[data-picks]").forEach(startPicker);
  all("input[data-switch]").forEach(startSwitch);
}

// A browser may forbid storage, and then a choice lasts for this page only.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME_KEY, dataset.theme));
}

function startTheme() {
  const remembered = withStorage((storage) => storage.getItem(THEME_KEY));
  if (remembered) document.documentElement.dataset.theme = remembered;
  document.getElementById("theme").addEventListener("click", toggleTheme);
}

function markSectionInSight(entries) {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    for (const link of all("nav a")) link.ariaCurrent = link.hash === `#${target.id}` ? "true" : null;
  }
}

// Follows a link within the page. The browser's own way would drop the choices from the address.
function followWithinPage(link, event) {
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (!target || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if ("class" in link.dataset) chooseClass(link.dataset.class, target);
  else choose({}, target);
  target.scrollIntoView();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// Goes where a link that was opened or pasted leads. With choices in the address, the browser does not find that.
function scrollToLinked() {
  if (!hasAddress || history.state === VISITED) return;
  history.replaceState(VISITED, "");
  if (String(state)) (linkedBrowser() ?? document.getElementById(section))?.scrollIntoView({ behavior: "instant" });
}

function startContents() {
  const inSight = new IntersectionObserver(markSectionInSight, { rootMargin: "-25% 0px -74% 0px" });
  for (const element of all("main > section")) inSight.observe(element);
  for (const link of all('a[href^="#"]')) link.addEventListener("click", (event) => followWithinPage(link, event));
  scrollToLinked();
  addEventListener("popstate", () => {
    readAddress();
    scrollToLinked();
  });
}

function linkToRun(link, run) {
  if (!link || !run) return;
  link.href = `../${encodeURIComponent(run)}/index.html`;
  link.textContent = say("join.titled", { title: link.dataset.text, text: run });
  link.parentElement.hidden = false;
}

// A site lists its runs in pairs, so that a new run needs no change to the page of the one before.
function startNeighbours() {
  const name = document.getElementById("run")?.dataset.name;
  const pairs = window.reportgenNeighbours ?? [];
  const [previousLink, nextLink] = all("#run [rel]");
  const [previous] = pairs.find(([, later]) => later === name) ?? [];
  const [, next] = pairs.find(([earlier]) => earlier === name) ?? [];
  linkToRun(previousLink, previous);
  linkToRun(nextLink, next);
}

startTheme();
startNeighbours();
readAddress();
startTables();
startCopying();
startCharts();
startPictures();
startMatrices();
startExplorer();
startAbstaining();
startBeta();
startExamples();
startPickers();
if (facts.classes) startClasses();
if (sharedSpecs) startTwoRuns(); // Only a site's script has it.
startContents();
