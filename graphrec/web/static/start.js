// The pages for someone who is nobody yet: the start, a search by interest, and the token.

import { get } from "./api.js";
import { card } from "./cards.js";
import { address, html, notice } from "./dom.js";
import { avatar, byline } from "./people.js";

function oneField(attributes, action, submit) {
  const input = html("input", { required: "", ...attributes });
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value.trim());
  };
  return html("form", { class: "ask", onsubmit }, input, html("button", { class: "primary" }, action));
}

const hero = (title, lead, ...rest) =>
  html("section", { class: "hero" }, html("h1", { tabindex: -1 }, title), lead && html("p", {}, lead), ...rest);

function interestSearch(network, value) {
  const placeholder = network.interests.slice(0, 2).join(", ");
  const field = { type: "search", "aria-label": "Your interests", placeholder, value, maxlength: 1000 };
  const chips = network.interests.map((q) => html("a", { class: "chip", href: address({ q }), dir: "auto" }, q));
  return [oneField(field, "Search", (q) => (location.hash = address({ q }))), html("div", { class: "chips" }, chips)];
}

export async function startView(network) {
  const people = await get("people", { k: 12 });
  const tiles = people.map((person) =>
    html("li", {}, html("a", { class: "panel", href: address({ user: person.id }) }, avatar(person), byline(person))),
  );
  const title = "Who to follow, and why";
  const element = html(
    "div",
    { class: "start" },
    network.sources.length
      ? hero(title, "New here? Say what you are into.", ...interestSearch(network))
      : hero(title, "Find a person to see their suggestions."),
    html("div", { class: "heading" }, html("h2", {}, "Or pick someone"), html("span", {}, "Most followed")),
    html("ul", { class: "tiles" }, tiles),
  );
  return { element };
}

export async function searchView(q, network) {
  const found = await get("search", { q, k: 20 });
  const cards = found.map((person) => card(person));
  const element = html(
    "div",
    { class: "search" },
    hero("People by interest", null, ...interestSearch(network, q)),
    cards.length
      ? html("ol", { class: "cards", "aria-label": "Suggestions" }, cards)
      : notice("No account matches. Try other or more words."),
  );
  return { title: q, element };
}

export function tokenView(retry) {
  const wasRefused = sessionStorage.getItem("token") !== null;
  sessionStorage.removeItem("token");
  const field = { type: "password", "aria-label": "Token", autocomplete: "off", pattern: " *[!-~]+ *" };
  const form = oneField(field, "Continue", (token) => {
    sessionStorage.setItem("token", token);
    retry();
  });
  const lead = wasRefused ? "That token was refused. Try another." : "It is kept until you close this tab.";
  return { element: hero("This server needs a token", lead, form), start: () => form.firstChild.focus() };
}

export const problemView = (error) => ({
  element: hero(
    error.status === 404 ? "Nobody by that name" : "That did not work",
    error.message,
    html("a", { href: "#" }, "Back to the start"),
  ),
});
