// Suggestions, as a list of cards.

import { get } from "./api.js";
import { address, button, fill, html, notice } from "./dom.js";
import { pathGraph } from "./paths.js";
import { avatar, bio, handle, nameOf, profileLink } from "./people.js";

export const PAGE = 10;
export const MAX_CARDS = 100;

/** `user` is whom it is suggested to, if anyone, and `query` is the request. `act` records feedback, where that is allowed. */
function card(person, { user, query, act }) {
  const name = nameOf(person);
  const written = person.evidence.flatMap((clause) => clause.terms ?? []);
  const termLabel = (term) => written[person.shared.indexOf(term)] ?? term;
  const chips = person.shared.map((q) => html("a", { class: "chip", href: address({ q }), dir: "auto" }, termLabel(q)));
  const isUntold = person.follows_you && !person.evidence.some((clause) => clause.code.endsWith("follows_you"));
  const badge = isUntold && html("span", { class: "badge" }, "Follows you");
  const action = (kind, text, style) =>
    button({ class: style, "data-action": kind, "aria-label": `${text} ${name}`, onclick: () => act(kind, person) }, text);
  const drawer = html("div", { class: "drawer" });
  const toggle = button({ class: "more", "aria-expanded": false, "aria-label": `Paths to ${name}`, onclick: togglePaths }, "Paths");
  const isOpen = () => toggle.getAttribute("aria-expanded") === "true";

  async function showPaths() {
    const shown = await get("paths", { ...query, other: person.id }).then(
      (paths) => pathGraph(user, person, paths, termLabel, drawer.clientWidth),
      (error) => notice(error.message, error.isRetryable && showPaths),
    );
    if (isOpen()) fill(drawer, shown);
  }

  function togglePaths() {
    toggle.setAttribute("aria-expanded", !isOpen());
    return isOpen() ? showPaths() : fill(drawer);
  }

  return html(
    "li",
    { class: "card", "data-id": person.id },
    avatar(person),
    html("h3", {}, html("a", { href: address({ user: person.id }) }, html("bdi", {}, name)), handle(person)),
    html(
      "div",
      { class: "about" },
      bio(person),
      html("p", { class: "reason" }, person.reason),
      html("div", { class: "links" }, badge, chips, user && toggle, profileLink(person)),
    ),
    act && html("div", { class: "actions" }, action("follow", "Follow", "primary"), action("dismiss", "Dismiss", "plain")),
    drawer,
  );
}

/** `more` is called to make the list longer. */
export function cardList(whenEmpty, more) {
  const list = html("ol", { class: "cards", "aria-label": "Suggestions" });
  const longer = button({ class: "plain longer", onclick: showMore }, "Show more");
  const placeOf = (person) => [...list.children].findIndex((each) => each.dataset.id === person.id);
  let cards = new Map();

  async function showMore() {
    const before = list.children.length;
    await more();
    list.children[before]?.querySelector("a").focus({ preventScroll: true });
  }

  /** A card that says the same as before stays as it is, with its paths open. */
  function show(found, asked, context = {}) {
    const known = new Set([...list.children].map((each) => each.dataset.id));
    const before = cards;
    cards = new Map();
    for (const person of found) {
      const key = JSON.stringify([person.id, person.reason, context.query]);
      cards.set(key, before.get(key) ?? card(person, context));
      cards.get(key).classList.toggle("new", known.size > 0 && !known.has(person.id));
    }
    fill(list, [...cards.values()], !found.length && html("li", {}, notice(whenEmpty)));
    longer.hidden = found.length < asked || asked >= MAX_CARDS;
  }

  return { parts: [list, longer], list, placeOf, show };
}
