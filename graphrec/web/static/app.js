// Shows the page that the address names: #user=…, #q=…, #people=…, #page=outcomes, or the start.

import { get, requestTracker } from "./api.js";
import { counted, fill } from "./dom.js";
import { startFinder } from "./finder.js";
import { outcomesView } from "./outcomes.js";
import { personView } from "./person.js";
import { peopleView, errorView, searchView, startView } from "./start.js";
import { clearUndoStack } from "./feedback.js";
import { takeToken } from "./token.js";

const PAGES_KEPT = 20;
const main = document.querySelector("main");
const root = document.documentElement;
const begin = requestTracker();
const keptPages = new Map(); // by history entry, so that Back finds a page as it was left
let shown = null;

async function viewFor(state) {
  const network = await get("network");
  const facts = [counted(network.users, "account"), counted(network.follows, "follow")];
  facts.push(network.can_write ? "feedback stays in this store" : "read-only");
  fill(document.getElementById("about"), facts.join(" · "));
  if (state.user) return personView(state, network);
  if (state.people) return peopleView(state.people, state.viewer);
  if (state.page === "outcomes") return outcomesView(state);
  return state.q ? searchView(state.q, network) : startView(network);
}

function leave() {
  if (shown && !shown.view.failed) keptPages.set(shown.entry, { ...shown, top: scrollY, focused: document.activeElement });
  if (keptPages.size > PAGES_KEPT) keptPages.delete(keptPages.keys().next().value);
  shown?.view.leave?.();
  shown = null;
  clearUndoStack();
}

async function show(navigation) {
  const isNewest = begin();
  leave();
  const state = takeToken(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  const entry = history.state ?? Math.random();
  history.replaceState(entry, "");
  const kept = keptPages.get(entry);
  keptPages.delete(entry);
  main.setAttribute("aria-busy", true);
  main.inert = true; // the page that was left takes no more clicks
  const view = kept?.view ?? (await viewFor(state).catch((error) => errorView(error, () => show(true))));
  if (!isNewest()) return;
  shown = { entry, view };
  document.title = view.title ? `${view.title} · graphrec` : "graphrec";
  fill(main, view.element).removeAttribute("aria-busy");
  main.inert = false;
  main.querySelectorAll("form").forEach((form) => form.reset()); // a kept page still holds the query that led away from it
  view.enter?.();
  if (navigation) (main.contains(kept?.focused ?? null) ? kept.focused : main.querySelector("h1")).focus({ preventScroll: true });
  scrollTo(0, kept?.top ?? 0);
}

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

history.scrollRestoration = "manual";
root.dataset.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").addEventListener("click", switchTheme);
startFinder(document.getElementById("finder"));
addEventListener("hashchange", show);
// A link to the present address changes no hash, so it loads the page afresh.
document.addEventListener("click", (event) => {
  if (event.target.closest("a")?.href !== location.href || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.replaceState(null, "");
  show(true);
});
show();
