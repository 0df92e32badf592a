// Finding one's way: search, the contents, the overview, the theme, tables that scroll, and printing.
// Events are handled on the document, since `bayesfig watch` replaces parts of the page.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const root = document.documentElement;

function on(type, selector, handle) {
  const listener = (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  };
  document.addEventListener(type, listener, true); // Capturing also hears of scrolling, which does not bubble.
}

// Search ignores case, accents and underscores.
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[_\s]+/g, " ").toLowerCase();

function searchedText(article) {
  const parts = all("h3, .prose, .caption, .note, .made-from, .notation, .sheet :is(th, td), .input tbody th", article);
  const opening = article.closest("section").querySelector("h2");
  const texts = [...parts, opening].map((part) => part.textContent);
  return folded([article.dataset.words, ...texts].join(" "));
}

function search() {
  const words = folded(byId("search").value).split(" ").filter(Boolean);
  const isSearching = words.length > 0;
  for (const article of all("article")) {
    const text = isSearching ? searchedText(article) : "";
    article.hidden = !words.every((word) => text.includes(word));
  }
  for (const section of all("main section")) {
    section.hidden = isSearching && !section.querySelector("article:not([hidden])");
  }
  for (const link of all("nav a")) link.hidden = targetOf(link.hash).hidden;
  for (const prose of all("header .prose")) prose.hidden = isSearching;
  byId("nothing").hidden = !isSearching || all("article:not([hidden])").length > 0;
}

on("input", "#search", () => {
  search();
  scrollTo(0, 0);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").select();
  }
  if (event.key === "Escape") byId("menu").ariaExpanded = false;
});

// A link leads to what it names, even if that is folded away or hidden by a search.
const targetOf = (hash) => byId(decodeURIComponent(hash.slice(1)));

function reveal(target) {
  if (target.closest("[hidden]")) {
    byId("search").value = "";
    search();
  }
  const body = target.closest("article")?.querySelector(".input");
  if (body) body.open = true;
  if (target.closest("article")) showOverview(false);
  byId("menu").ariaExpanded = false;
}

on("click", "a[href^='#']", (link) => reveal(targetOf(link.hash)));
on("click", "#menu", (button) => (button.ariaExpanded = button.ariaExpanded !== "true"));

function revealAddressed() {
  const target = targetOf(location.hash);
  if (!target) return;
  reveal(target);
  target.scrollIntoView();
}

// The contents mark the entry at the top of the window.
const READING_LINE = 90; // pixels from the top, which clears a phone's bar
const entryInView = () => all("article").find((article) => article.getBoundingClientRect().bottom > READING_LINE);

function markPlace() {
  const entry = entryInView();
  const current = all("nav a").find((link) => targetOf(link.hash) === entry);
  if (current?.ariaCurrent) return;
  for (const link of all("nav [aria-current]")) link.ariaCurrent = null;
  if (!current) return;
  current.ariaCurrent = "location";
  const contents = byId("contents");
  const offset = current.offsetTop - contents.scrollTop;
  if (offset < 0 || offset > contents.clientHeight - current.offsetHeight) {
    contents.scrollTop = current.offsetTop - contents.clientHeight / 2;
  }
}

function showOverview(isShown) {
  root.classList.toggle("overview", isShown);
  byId("overview").ariaPressed = isShown;
}

on("click", "#overview", () => {
  const entry = scrollY > 0 && entryInView();
  showOverview(!root.classList.contains("overview"));
  if (entry) entry.scrollIntoView();
});

// The theme follows the system's until the reader chooses.
const THEME_KEY = "bayesfig-theme";

on("click", "#theme", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem(THEME_KEY, root.dataset.theme);
});

function markOverflow(scroll) {
  const below = scroll.scrollHeight - scroll.clientHeight;
  const beyond = scroll.scrollWidth - scroll.clientWidth;
  const marks = scroll.parentElement.classList;
  marks.toggle("is-long", below > 1);
  marks.toggle("is-wide", beyond > 1);
  marks.toggle("more-below", below - scroll.scrollTop > 1);
  marks.toggle("more-beyond", beyond - scroll.scrollLeft > 1);
}

const tableSizes = new ResizeObserver((changes) => {
  requestAnimationFrame(() => changes.forEach((change) => markOverflow(change.target)));
});
on("scroll", ".frame > .scroll", markOverflow);

// On paper a table is shrunk to fit, or turned if that would make it too small. These are pixels, inside the margins
// of whichever of A4 and Letter has less room.
const PAPER = { upright: 640, turned: 900, height: 900 };
const SMALLEST_UPRIGHT = 0.75;
let openedForPrint = [];

addEventListener("beforeprint", () => {
  openedForPrint = all(".input:not([open])");
  for (const details of openedForPrint) details.open = true;
  for (const image of document.images) image.loading = "eager";
  for (const frame of all(".frame")) {
    const table = frame.querySelector("table");
    const isVeryWide = PAPER.upright / table.offsetWidth < SMALLEST_UPRIGHT;
    const room = isVeryWide ? PAPER.turned : PAPER.upright;
    frame.classList.toggle("is-very-wide", isVeryWide);
    frame.classList.toggle("has-pages", table.offsetHeight > PAPER.height / 2);
    frame.style.setProperty("--fit", Math.min(1, room / table.offsetWidth));
  }
});
addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));

function refresh() {
  search();
  showOverview(root.classList.contains("overview"));
  tableSizes.disconnect();
  for (const scroll of all(".frame > .scroll")) tableSizes.observe(scroll);
  markPlace();
}

addEventListener("scroll", markPlace, { passive: true });
addEventListener("hashchange", revealAddressed);
addEventListener("DOMContentLoaded", () => {
  refresh();
  if (performance.getEntriesByType("navigation")[0].type === "navigate") revealAddressed();
  root.dataset.theme = localStorage.getItem(THEME_KEY) ?? ""; // This is last, since a browser may refuse it.
});
