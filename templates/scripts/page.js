// Pickers, the theme, and the contents. This file runs last, and starts the others.

// Brings a chosen row into view within its own scrolling box, and leaves the page where it is.
function reveal(row) {
  const box = row.closest(".scroll");
  const [inner, outer] = [row, box].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top + 60 || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
}

function startClasses() {
  for (const select of all("select.classes")) {
    select.append(...facts.classes.map((_, at) => new Option(className(at), at)));
    select.addEventListener("change", () => (select.value === "micro" ? choose({ average: "micro" }, select) : chooseClass(select.value, select)));
    const hasMicro = select.options[0].value === "micro";
    watch(["class", "average"], () => (select.value = hasMicro && state.get("average") === "micro" ? "micro" : chosenClass()));
  }
  document.addEventListener("click", ({ target }) => {
    const name = target.closest("th[data-class], td[data-class]");
    if (name) chooseClass(name.dataset.class, name, rowsBeside(name, `class-${name.dataset.class}`));
  });
  watch(["class"], () => {
    all(".chosen").forEach((name) => name.classList.remove("chosen"));
    all(`:is(th, td)[data-class="${chosenClass()}"]`).forEach((name) => name.classList.add("chosen"));
    if (state.has("class")) all(".long .chosen").forEach(reveal);
  });
}

function startPickers() {
  for (const select of all("select[data-picks]")) {
    const key = select.dataset.picks;
    select.addEventListener("change", () => choose({ [key]: select.value }, select));
    watch([key], () => {
      select.value = state.get(key);
      select.selectedIndex = Math.max(0, select.selectedIndex);
      all("[data-pane]", select.closest(".picked")).forEach((pane) => (pane.hidden = pane.dataset.pane !== select.value));
    });
  }
  for (const box of all("input[data-switch]")) {
    const key = box.dataset.switch;
    // A zoom means something else on another axis.
    box.addEventListener("change", () => choose({ [key]: box.checked ? 1 : null, ...(key === "log" && { roc: null }) }, box));
    watch([key], () => {
      box.checked = state.has(key);
      all(`[data-with="${key}"]`).forEach((remark) => (remark.hidden = !box.checked));
    });
  }
}

function startTheme() {
  const root = document.documentElement;
  // A browser may forbid storage, and then the choice lasts for this page only.
  const stored = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const remembered = stored((storage) => storage.getItem("reportgen-theme"));
  if (remembered) root.dataset.theme = remembered;
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    stored((storage) => storage.setItem("reportgen-theme", root.dataset.theme));
  });
}

function startContents() {
  const passing = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      all("nav a").forEach((link) => (link.ariaCurrent = link.hash === `#${target.id}` ? "true" : null));
    }
  }, { rootMargin: "-25% 0px -74% 0px" });
  all("main > section").forEach((each) => passing.observe(each));
  // A plain link would drop the choices from the address.
  all('a[href^="#"]').forEach((link) => link.addEventListener("click", (event) => {
    const target = document.getElementById(link.getAttribute("href").slice(1));
    if (!target || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if ("class" in link.dataset) chooseClass(link.dataset.class, target);
    else choose({}, target);
    target.scrollIntoView();
    Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
  }));
  const goToSection = () => document.getElementById(section)?.scrollIntoView();
  if (String(state) && performance.getEntriesByType("navigation")[0]?.type === "navigate") goToSection();
  addEventListener("popstate", readAddress);
}

// A site lists its runs in pairs, so that a new run needs no change to the page of the one before.
function startNeighbours() {
  const name = document.getElementById("run")?.dataset.name;
  all("#run [rel]").forEach((link, side) => {
    const other = window.reportgenNeighbours?.find((pair) => pair[1 - side] === name)?.[side];
    if (!other) return;
    link.href = `../${encodeURIComponent(other)}/index.html`;
    link.textContent = say("join.titled", { title: link.dataset.text, text: other });
    link.parentElement.hidden = false;
  });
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
startBeta();
startExamples();
startPickers();
if (facts.classes) startClasses();
startContents();
