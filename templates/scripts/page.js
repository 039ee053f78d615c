// Pickers, the theme, and the contents. This file runs last, and starts the others.

function pick(select) {
  const scope = select.closest(".picked");
  all("[data-pane]", scope).forEach((pane) => (pane.hidden = pane.dataset.pane !== select.value));
  chartsIn(scope).forEach((chart) => (chart.variant = select.value));
  scope.dispatchEvent(new Event("picked"));
  redraw(chartsIn(scope));
}

function startPickers() {
  for (const select of all("select.picker")) {
    select.addEventListener("change", () => pick(select));
    pick(select);
  }
}

function startTheme() {
  const root = document.documentElement;
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
  });
}

function startContents() {
  const passing = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      all("nav a").forEach((link) => (link.ariaCurrent = link.hash === `#${target.id}` ? "true" : null));
    }
  }, { rootMargin: "-25% 0px -74% 0px" });
  all("main > section").forEach((section) => passing.observe(section));
  // Inside a notebook's frame, a plain link would load the notebook's own address.
  if (location.href.startsWith("about:srcdoc")) {
    all('a[href^="#"]').forEach((link) => link.addEventListener("click", (event) => {
      event.preventDefault();
      document.getElementById(link.getAttribute("href").slice(1))?.scrollIntoView();
    }));
  }
}

startCharts();
startTables();
startMatrices();
startExplorer();
startPickers();
startTheme();
startContents();
