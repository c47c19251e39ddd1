// A person's page: their facets on one side, whom they could follow on the other.

import { get, newestOnly, post } from "./api.js";
import { card } from "./cards.js";
import { address, button, counted, fill, html, notice } from "./dom.js";
import { FACETS, facetDiagram } from "./facets.js";
import { avatar, bio, handle, nameOf, profileLink } from "./people.js";
import { offerUndo, tell } from "./toast.js";

const TERMS_SHOWN = 9;
const SOURCES = { tags: "Tags", lists: "Lists", tweets: "Posts" };

export async function personView(state, network) {
  let { source, facet } = state;
  const askProfile = (who) => get("profile", { user: who, source, terms: TERMS_SHOWN });
  let user = await askProfile(state.user);
  const begin = newestOnly();
  const [summary, diagram, terms, heading] = ["summary", "diagram", "terms", "heading"].map((name) =>
    html("div", { class: name }),
  );
  const list = html("ol", { class: "cards", "aria-label": "Suggestions" });
  const title = html("h1", { tabindex: -1 }, html("bdi", {}, nameOf(user)));
  const totals = html("p", { class: "totals" });
  const sources = network.sources.map((name) =>
    button({ "data-source": name, onclick: () => choose({ source: name }) }, SOURCES[name]),
  );

  function showProfile() {
    fill(totals, `Follows ${user.friends.toLocaleString("en")} · ${counted(user.followers, "follower")}`);
    fill(diagram, facetDiagram(user.facet_sizes, (name) => choose({ facet: name === facet ? null : name })));
    for (const each of sources) each.setAttribute("aria-pressed", each.dataset.source === user.source);
    if (!user.facet_sizes[facet]) facet = null;
  }

  function showFacet() {
    for (const each of diagram.querySelectorAll(".facet")) each.setAttribute("aria-pressed", each.dataset.facet === facet);
    history.replaceState(null, "", address({ user: user.id, source, facet }));
    const back = () => choose({ facet: null }).then(() => list.querySelector("a")?.focus());
    fill(
      heading,
      html("h2", {}, "Who to follow"),
      facet
        ? button({ class: "filter", onclick: back, title: "Back to the best overall" }, `From ${facet} only  ×`)
        : html("span", {}, "Best overall"),
    );
    if (!facet) return fill(terms, html("p", {}, "Choose a region to get suggestions from its interests alone."));
    const mark = user.source === "tags" ? "#" : "";
    const rest = user.facet_sizes[facet] - user.facets[facet].length;
    fill(
      terms,
      html("p", {}, html("b", {}, facet), ` ${FACETS[facet].meaning}`),
      user.facets[facet].map((term) => html("bdi", { class: "chip" }, mark + term)),
      rest > 0 && html("span", {}, `and ${rest.toLocaleString("en")} more`),
    );
  }

  /** Asks again for the suggestions and, if it may have changed, the profile. */
  async function update(withProfile) {
    const isNewest = begin();
    list.setAttribute("aria-busy", true);
    try {
      if (withProfile) {
        const fresh = await askProfile(user.id);
        if (!isNewest() || !list.isConnected) return;
        user = fresh;
        showProfile();
      }
      showFacet();
      const found = await get("suggestions", { user: user.id, ...(facet && { facet, source }) });
      if (isNewest()) showSuggestions(found);
    } catch (error) {
      if (isNewest()) fill(list, html("li", {}, notice(error.message)));
    } finally {
      if (isNewest()) list.removeAttribute("aria-busy");
    }
  }

  function showSuggestions(found) {
    const before = new Set([...list.children].map((each) => each.dataset.id));
    const cards = found.map((person) => card(person, user, network.can_write && act));
    for (const each of cards) each.classList.toggle("new", before.size > 0 && !before.has(each.dataset.id));
    fill(list, cards, !cards.length && html("li", {}, notice("Nobody is left to suggest this way.")));
  }

  function choose(choice) {
    ({ source, facet } = { source, facet, ...choice });
    return update("source" in choice);
  }

  async function act(action, person) {
    const placeOf = () => [...list.children].findIndex((each) => each.dataset.id === person.id);
    const place = placeOf();
    const leaving = list.children[place].classList;
    if (leaving.contains("leaving")) return;
    const record = (undo) => post("feedback", { user: user.id, other: person.id, action, undo });
    const focus = (at) => (list.children[at] ?? list.lastChild).querySelector(`[data-action=${action}]`)?.focus();
    leaving.add("leaving");
    try {
      const { changed } = await record(false);
      if (!list.isConnected) return;
      await update(true);
      focus(place);
      if (!changed) return;
      offerUndo(`${action === "follow" ? "Marked as followed:" : "Dismissed"} ${nameOf(person)}`, async () => {
        await record(true);
        await update(true);
        focus(placeOf());
      });
    } catch (error) {
      leaving.remove("leaving");
      tell(error.message);
    }
  }

  fill(summary, avatar(user), html("div", {}, title, handle(user)), bio(user), totals, profileLink(user));
  const picker = sources.length > 1 && html("div", { class: "switch", role: "group", "aria-label": "Interests from" }, sources);
  const facets = html("section", { class: "panel facets" }, html("header", {}, html("h2", {}, "Interests"), picker), diagram, terms);
  return {
    title: nameOf(user),
    element: html(
      "div",
      { class: "person" },
      html("aside", {}, html("section", { class: "panel" }, summary), sources.length > 0 && facets),
      html("section", { class: "results" }, heading, list),
    ),
    start() {
      showProfile();
      return update(false);
    },
  };
}
