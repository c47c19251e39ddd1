// Shows the page that the address names: #user=…, #q=…, or the start.

import { get, newestOnly } from "./api.js";
import { counted, fill } from "./dom.js";
import { startFinder } from "./finder.js";
import { personView } from "./person.js";
import { problemView, searchView, startView, tokenView } from "./start.js";
import { clearToast } from "./toast.js";

const main = document.querySelector("main");
const root = document.documentElement;
const begin = newestOnly();

async function viewFor(state) {
  const network = await get("network");
  const facts = [counted(network.users, "account"), counted(network.follows, "follow")];
  facts.push(network.can_write ? "feedback stays in this store" : "read-only");
  fill(document.getElementById("about"), facts.join(" · "));
  if (state.user) return personView(state, network);
  return state.q ? searchView(state.q, network) : startView(network);
}

async function show(navigation) {
  const isNewest = begin();
  main.setAttribute("aria-busy", true);
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = await viewFor(state).catch((error) => (error.status === 401 ? tokenView(show) : problemView(error)));
  if (!isNewest()) return;
  clearToast();
  document.title = view.title ? `${view.title} · graphrec` : "graphrec";
  fill(main, view.element).removeAttribute("aria-busy");
  if (navigation) {
    main.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  view.start?.();
}

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

root.dataset.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").addEventListener("click", switchTheme);
startFinder(document.getElementById("finder"));
addEventListener("hashchange", show);
show();
