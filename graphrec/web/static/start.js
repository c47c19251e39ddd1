// The start page, the search results by interest and by name, and the error page.

import { findPeople, get, search } from "./api.js";
import { PAGE, cardList } from "./cards.js";
import { address, button, counted, fill, hero, html } from "./dom.js";
import { avatar, byline } from "./people.js";
import { showMessage } from "./feedback.js";

const TILES = 48;
const CLOSED = "This site’s rules show a visitor nobody. To see a member’s suggestions, type their exact id or handle above.";

function interestSearch(network, value) {
  const placeholder = network.interests.slice(0, 2).join(", ");
  const input = html("input", { type: "search", required: "", "aria-label": "Your interests", placeholder, value, maxlength: 1000 });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = address({ q: input.value.trim() });
  };
  const chips = network.interests.map((q) => html("a", { class: "chip", href: address({ q }), dir: "auto" }, q));
  return [
    html("form", { class: "ask", onsubmit }, input, html("button", { class: "primary" }, "Search")),
    html("div", { class: "chips" }, chips),
  ];
}

const tile = (person) =>
  html("li", {}, html("a", { class: "panel", href: address({ user: person.id }) }, avatar(person), byline(person)));

/** Runs `loadMore`, never twice at once, and offers to try again if it fails. */
function loadMoreHandler(loadMore) {
  let running = null;
  const run = () =>
    (running ??= loadMore()
      .then(() => showMessage(), (error) => showMessage(error.message, run))
      .finally(() => (running = null)));
  return run;
}

export async function startView(network) {
  const people = await get("people", { k: 12 });
  const title = "Who to follow, and why";
  if (network.visitors_see_nobody) return { element: hero(title, CLOSED) };
  const element = html(
    "div",
    { class: "start" },
    network.sources.length
      ? hero(title, "New here? Say what you are into.", ...interestSearch(network))
      : hero(title, "Find a person to see their suggestions."),
    html("div", { class: "heading" }, html("h2", {}, "Or pick someone"), html("span", {}, "Well known here")),
    html("ul", { class: "tiles" }, people.map(tile)),
  );
  return { element };
}

const unmatchedNotice = (words) =>
  html("p", { role: "status" }, "No account matches ", words.flatMap((word, at) => [at ? " or “" : "“", html("bdi", {}, word), "”"]), ".");

export async function searchView(q, network) {
  let k = PAGE;
  async function loadMore() {
    const found = await search({ q, k: k + PAGE });
    cards.show(found.people, k + PAGE);
    k += PAGE;
    return found;
  }
  const cards = cardList(network.visitors_see_nobody ? CLOSED : "No account matches. Try other or more words.", loadMoreHandler(loadMore));
  const { people, unmatched } = await loadMore();
  const [form, chips] = interestSearch(network, q);
  const missed = people.length > 0 && unmatched.length > 0 && unmatchedNotice(unmatched);
  const element = html("div", { class: "search" }, hero("People by interest", null, form, missed, chips), cards.parts);
  return { title: q, element };
}

export async function peopleView(q, user) {
  const [list, count, found] = [html("ul", { class: "tiles" }), html("span"), new Map()];
  const longer = button({ class: "plain longer", onclick: loadMoreHandler(loadMore) }, "Show more");
  let offset = 0;
  async function loadMore() {
    const { people, total } = await findPeople({ q, k: TILES, offset, user });
    offset += TILES;
    for (const person of people) found.set(person.id, found.get(person.id) ?? tile(person));
    fill(list, [...found.values()]);
    fill(count, `${found.size < total ? `${found.size} of ` : ""}${counted(total, "account")}`);
    longer.hidden = offset >= total;
  }
  await loadMore();
  const heading = html("div", { class: "heading" }, html("h1", { tabindex: -1 }, "People named ", html("bdi", {}, `“${q}”`)), count);
  return { title: q, element: html("div", {}, heading, list, longer) };
}

export const errorView = (error, retry) => ({
  failed: true,
  element: hero(
    error.status === 404 ? "Nobody by that name" : "That did not work",
    error.message,
    html("div", { class: "ways" }, button({ class: "primary", onclick: retry }, "Try again"), html("a", { href: address({}) }, "Back to the start")),
  ),
});
