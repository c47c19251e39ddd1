// The box that finds a person, as an ARIA combobox.

import { findPeople, get, requestTracker } from "./api.js";
import { address, fill, html } from "./dom.js";
import { avatar, byline } from "./people.js";

const PAUSE_MS = 120;

/** The user whose page is open. The site's rules decide whom the finder lists for them. */
const viewer = () => new URLSearchParams(location.hash.slice(1)).get("viewer") ?? document.querySelector("main [data-user]")?.dataset.user;

export function startFinder(form) {
  const input = form.querySelector("input");
  const list = form.querySelector("ul");
  const begin = requestTracker();
  let targets = []; // where each option leads
  let active = -1;

  function show({ people = [], total = 0 }, message) {
    const rows = people.map((person) => [{ user: person.id }, avatar(person), byline(person)]);
    const count = `${people.length} of ${total.toLocaleString("en")} matches. Show all`;
    if (total > people.length) rows.push([{ people: input.value.trim(), viewer: viewer() }, html("span", { class: "all" }, count)]);
    targets = rows.map(([target]) => target);
    const options = rows.map(([target, ...content], at) =>
      html("li", { id: `found-${at}`, role: "option", onclick: () => open(target) }, content),
    );
    fill(list, options, message && html("li", { class: "none", role: "presentation" }, message));
    list.hidden = !list.children.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function activate(at) {
    active = at;
    targets.forEach((_, place) => list.children[place].setAttribute("aria-selected", place === at));
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `found-${at}`);
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    begin();
    show({});
  }

  function open(target) {
    input.value = "";
    close();
    location.hash = address(target);
  }

  /** Lists the matches of what is typed. */
  async function lookUp() {
    const isNewest = begin();
    activate(-1);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (!isNewest()) return;
    if (!input.value.trim()) return close();
    try {
      const found = await findPeople({ q: input.value, user: viewer() });
      if (isNewest()) show(found, !found.total && "Nobody listed. Enter opens an exact id or handle.");
    } catch (error) {
      if (isNewest()) show({}, error.message);
    }
  }

  input.addEventListener("input", lookUp);
  input.addEventListener("click", () => list.hidden && lookUp());
  input.addEventListener("keydown", async (event) => {
    if (event.key === "Escape") close();
    if (event.isComposing || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    if (!targets.length) await lookUp();
    if (!targets.length) return;
    activate((event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) + targets.length - 1) % targets.length);
  });

  // With nobody chosen, an exact id or handle comes first: it may be an account that is not listed.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    if (active >= 0) return open(targets[active]);
    if (!typed) return;
    const exact = await get("profile", { user: typed, terms: 1 }).catch(() => null);
    const [best] = exact ? [exact] : await get("people", { q: typed, k: 1, user: viewer() }).catch(() => []);
    open({ user: best?.id ?? typed });
  });

  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come before the click
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    input.focus();
  });
}
