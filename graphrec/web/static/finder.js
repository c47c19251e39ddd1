// The box that finds a person, as an ARIA combobox.

import { get, newestOnly } from "./api.js";
import { address, fill, html } from "./dom.js";
import { avatar, byline } from "./people.js";

const PAUSE_MS = 120;

export function startFinder(form) {
  const input = form.querySelector("input");
  const list = form.querySelector("ul");
  const begin = newestOnly();
  let people = [];
  let active = -1;

  function show(found, message) {
    people = found;
    const options = people.map((person, at) =>
      html("li", { id: `found-${at}`, role: "option", onclick: () => open(person.id) }, avatar(person), byline(person)),
    );
    fill(list, options, message && html("li", { class: "none", role: "presentation" }, message));
    list.hidden = !list.children.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function activate(at) {
    active = at;
    people.forEach((_, place) => list.children[place].setAttribute("aria-selected", place === at));
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `found-${at}`);
  }

  function close() {
    begin();
    show([]);
  }

  function open(user) {
    input.value = "";
    close();
    location.hash = address({ user });
  }

  input.addEventListener("input", async () => {
    const isNewest = begin();
    activate(-1);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    if (!isNewest()) return;
    if (!input.value.trim()) return close();
    try {
      const found = await get("people", { q: input.value });
      if (isNewest()) show(found, !found.length && "Nobody listed. Enter opens an exact id or handle.");
    } catch (error) {
      if (isNewest()) show([], error.message);
    }
  });

  input.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    if (!people.length || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    activate((event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) + people.length - 1) % people.length);
  });

  // With nobody chosen, an exact id or handle comes first: it may be an account that is not listed.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    if (active >= 0) return open(people[active].id);
    if (!typed) return;
    const exact = await get("profile", { user: typed, terms: 1 }).catch(() => null);
    const [best] = exact ? [exact] : await get("people", { q: typed, k: 1 }).catch(() => []);
    open(best?.id ?? typed);
  });

  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come before the click
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input")) return;
    event.preventDefault();
    input.focus();
  });
}
