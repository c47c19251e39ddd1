// One suggestion, as a card.

import { get } from "./api.js";
import { address, button, fill, html, notice } from "./dom.js";
import { pathGraph } from "./paths.js";
import { avatar, bio, handle, nameOf, profileLink } from "./people.js";

/** `user` is whom it is for, if anyone. `act` records feedback, where that is allowed. */
export function card(person, user, act) {
  const name = nameOf(person);
  const termLabel = (term) => (person.reason.includes(`#${term}`) ? `#${term}` : term);
  const chips = person.shared.map((q) => html("a", { class: "chip", href: address({ q }), dir: "auto" }, termLabel(q)));
  const action = (kind, text, style) =>
    button({ class: style, "data-action": kind, "aria-label": `${text} ${name}`, onclick: () => act(kind, person) }, text);
  const drawer = html("div", { class: "drawer" });

  async function togglePaths({ currentTarget: toggle }) {
    const isOpen = () => toggle.getAttribute("aria-expanded") === "true";
    toggle.setAttribute("aria-expanded", !isOpen());
    if (!isOpen()) return fill(drawer);
    const shown = await get("paths", { user: user.id, other: person.id }).then(
      (paths) => pathGraph(user, person, paths, termLabel, drawer.clientWidth),
      (error) => notice(error.message),
    );
    if (isOpen()) fill(drawer, shown);
  }

  const toggle = { class: "more", "aria-expanded": false, "aria-label": `Paths to ${name}`, onclick: togglePaths };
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
      html("div", { class: "links" }, chips, user && button(toggle, "Paths"), profileLink(person)),
    ),
    act && html("div", { class: "actions" }, action("follow", "Follow", "primary"), action("dismiss", "Dismiss", "plain")),
    drawer,
  );
}
