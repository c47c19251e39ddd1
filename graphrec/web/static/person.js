// A person's page: their facets on one side, whom they could follow on the other.

import { get, requestTracker } from "./api.js";
import { PAGE, cardList } from "./cards.js";
import { address, button, counted, fill, html } from "./dom.js";
import { FACETS, TERMS_SHOWN, facetPanel } from "./facets.js";
import { avatar, bio, byline, handle, nameOf, profileLink } from "./people.js";
import { clearMessage, finishedWrites, saveFeedback, showMessage } from "./feedback.js";

const SIMILAR = 4;
const WORDS = {
  follow: (name) => ({ doing: `Following ${name}…`, done: `Marked as followed: ${name}`, refused: `Could not follow ${name}` }),
  dismiss: (name) => ({ doing: `Dismissing ${name}…`, done: `Dismissed ${name}`, refused: `Could not dismiss ${name}` }),
};

/** Fetches everything for one choice of source and facet before any is drawn, so the page never mixes two choices. */
async function load(who, { source, facet, k }, known) {
  const user = known ?? (await get("profile", { user: who, source, terms: TERMS_SHOWN }));
  if (!Object.hasOwn(FACETS, facet) || !user.facet_sizes[facet]) facet = null;
  const query = { user: user.id, facet, source: facet ? user.source : source, profiles_first: Boolean(facet) };
  return { user, choice: { source, facet, k }, query, found: await get("suggestions", { ...query, k }) };
}

function similarPanel(user) {
  const panel = html("section", { class: "panel similar", hidden: "" });
  const row = (person) =>
    html("li", {}, html("a", { href: address({ user: person.id }) }, avatar(person), byline(person)), html("p", { class: "reason" }, person.reason));
  get("similar", { account: user.id, k: SIMILAR }).then(
    (found) => (fill(panel, html("h2", {}, "Similar accounts"), html("ul", {}, found.map(row))).hidden = !found.length),
    () => {}, // the page works without them
  );
  return panel;
}

export async function personView(state, network) {
  const source = network.sources.find((name) => name === state.source);
  let shown = await load(state.user, { source, facet: state.facet?.toUpperCase(), k: PAGE });
  let wanted = shown.choice;
  let [isHere, isOutdated, writesWhenLeft] = [false, false, finishedWrites];
  const { id } = shown.user;
  const begin = requestTracker();
  const saving = new Set();
  const [heading, totals] = [html("div", { class: "heading" }), html("p", { class: "totals" })];
  const cards = cardList("Nobody is left to suggest this way.", () => update({ k: shown.choice.k + PAGE }));
  const facets = facetPanel(network.sources, async (choice) => {
    if ((await update({ ...choice, k: PAGE })) && choice.facet) revealList();
  });

  function draw() {
    const { user, choice, query, found } = shown;
    const back = () => update({ facet: null, k: PAGE }).then(() => cards.list.querySelector("a")?.focus());
    const scope = choice.facet
      ? button({ class: "filter", onclick: back, title: "Back to the best overall" }, `From ${choice.facet} only  ×`)
      : html("span", {}, "Best overall");
    fill(totals, `Follows ${user.friends.toLocaleString("en")} · ${counted(user.followers, "follower")}`);
    fill(heading, html("h2", {}, "Who to follow"), scope);
    facets.show(user, choice.facet);
    cards.show(found, choice.k, { user, query, act: network.can_write && act });
  }

  const bookmark = () => history.replaceState(history.state, "", address({ user: id, ...shown.choice, k: null }));

  /** Returns whether the page now shows this choice. If not, it still shows the previous one. */
  async function update(change = {}) {
    const isNewest = begin();
    const choice = (wanted = { ...wanted, ...change });
    cards.list.setAttribute("aria-busy", true);
    try {
      const fresh = await load(id, choice, isOutdated || choice.source !== shown.choice.source ? null : shown.user);
      if (!isNewest()) return false;
      [shown, isOutdated] = [fresh, false];
      draw();
      clearMessage(update);
      if (isHere) bookmark();
      return true;
    } catch (error) {
      if (isNewest() && isHere) showMessage(`The list is as it was. ${error.message}`, () => update(choice), update);
      return false;
    } finally {
      if (isNewest()) {
        wanted = shown.choice;
        cards.list.removeAttribute("aria-busy");
      }
    }
  }

  function refresh(change) {
    isOutdated = true;
    return update(change);
  }

  /** Where the diagram stands above the list, a new list would be out of sight. */
  function revealList() {
    if (cards.list.getBoundingClientRect().top > innerHeight - 200) facets.terms.scrollIntoView({ block: "start" });
  }

  async function act(action, person) {
    if (saving.has(person.id)) return;
    const [choice, place] = [shown.choice, cards.placeOf(person)];
    const leaving = cards.list.children[place]?.classList;
    const focus = (at) => {
      if (!isHere || document.activeElement.matches("input")) return;
      (cards.list.children[at] ?? cards.list.lastChild).querySelector(`[data-action=${action}]`)?.focus();
    };
    const undone = async () => (await refresh(choice)) && focus(cards.placeOf(person));
    saving.add(person.id);
    leaving?.add("leaving");
    const step = { ...WORDS[action](nameOf(person)), again: () => act(action, person), undone };
    if ((await saveFeedback({ user: id, other: person.id, action }, step)) && (await refresh())) focus(place);
    saving.delete(person.id);
    leaving?.remove("leaving");
  }

  const { user } = shown;
  const title = html("h1", { tabindex: -1 }, html("bdi", {}, nameOf(user)));
  const summary = html("div", { class: "summary" }, avatar(user), html("div", {}, title, handle(user)), bio(user), totals, profileLink(user));
  draw();
  return {
    title: nameOf(user),
    element: html(
      "div",
      { class: "person", "data-user": id },
      html("aside", {}, html("section", { class: "panel" }, summary), network.sources.length > 0 && facets.element, similarPanel(user)),
      html("section", { class: "results" }, heading, cards.parts),
    ),
    enter() {
      isHere = true;
      bookmark();
      if (finishedWrites !== writesWhenLeft) refresh();
    },
    leave() {
      [isHere, writesWhenLeft] = [false, finishedWrites];
    },
  };
}
