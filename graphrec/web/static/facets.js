// The seven facets, as the seven regions of three circles.

import { choices, counted, fill, html, svg } from "./dom.js";

export const TERMS_SHOWN = 9;
const SOURCES = { tags: "Tags", lists: "Lists", tweets: "Posts" };
const RADIUS = 100;
const OFFSET = 60; // of each circle from the middle
const SIDES = ["own", "followers", "friends"]; // clockwise from the top

export const FACETS = {
  F1: { shape: "middle", turn: 0, meaning: "Shared with friends and followers" },
  F2: { shape: "pair", turn: 2, meaning: "Shared with followers only" },
  F3: { shape: "pair", turn: 1, meaning: "Shared with friends only" },
  F4: { shape: "pair", turn: 0, meaning: "What friends and followers add" },
  F5: { shape: "single", turn: 1, meaning: "What only followers have" },
  F6: { shape: "single", turn: 0, meaning: "Theirs alone" },
  F7: { shape: "single", turn: 2, meaning: "What only friends have" },
};

/** The point at this distance from the middle, towards a circle. */
function towards(turn, distance) {
  const angle = (turn * 2 * Math.PI) / 3;
  return [distance * Math.sin(angle), -distance * Math.cos(angle)];
}

/** A region's outline. Two circles cross once inside the third, and once on the far side from it. */
function outline({ shape, turn }) {
  const halfChord = Math.sqrt(RADIUS ** 2 - 0.75 * OFFSET ** 2);
  const inner = (step) => towards(turn + step, halfChord - OFFSET / 2);
  const outer = (step) => towards(turn + step, -halfChord - OFFSET / 2);
  const arc = (end, clockwise, long = 0) => `A${RADIUS},${RADIUS} 0 ${long} ${clockwise} ${end}`;
  if (shape === "middle") return `M${inner(0)}${arc(inner(1), 1)}${arc(inner(2), 1)}${arc(inner(0), 1)}Z`;
  if (shape === "pair") return `M${inner(1)}${arc(outer(0), 1)}${arc(inner(2), 1)}${arc(inner(1), 0)}Z`;
  return `M${outer(1)}${arc(outer(2), 1, 1)}${arc(inner(0), 0)}${arc(outer(1), 0)}Z`;
}

function region(name, size, choose) {
  const facet = FACETS[name];
  const [x, y] = towards(facet.turn, { middle: 0, pair: -68, single: 110 }[facet.shape]);
  const onclick = () => size && choose(name);
  const onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    onclick();
  };
  const label = `${name}: ${facet.meaning}, ${counted(size, "interest")}`;
  const state = size ? { tabindex: 0 } : { "aria-disabled": true };
  return svg(
    "g",
    { class: "facet", role: "button", "data-facet": name, "aria-label": label, ...state, onclick, onkeydown },
    svg("title", {}, label),
    svg("path", { d: outline(facet) }),
    svg("text", { class: "size", x, y: y + 1 }, size.toLocaleString("en")),
    svg("text", { class: "code", x, y: y + 15 }, name),
  );
}

function facetDiagram(sizes, choose) {
  const circles = SIDES.map((side, turn) => {
    const [cx, cy] = towards(turn, OFFSET);
    return svg("circle", { class: side, cx, cy, r: RADIUS });
  });
  const title = (side, text, x, y) => svg("text", { class: `side ${side}`, x, y }, text);
  return svg(
    "svg",
    { class: "venn", viewBox: "-160 -186 320 342", role: "group", "aria-label": "The seven facets" },
    circles,
    Object.keys(FACETS).map((name) => region(name, sizes[name], choose)),
    title("own", "Own", 0, -170),
    title("friends", "Friends", -84, 148),
    title("followers", "Followers", 84, 148),
  );
}

function termList(user, facet) {
  const shown = user.topics[facet];
  const rest = user.facet_sizes[facet] - shown.length;
  return [
    html("p", {}, html("b", {}, facet), ` ${FACETS[facet].meaning}`),
    ...shown.map((term) => html("bdi", { class: "chip" }, term)),
    rest > 0 && html("span", {}, shown.length ? `and ${rest.toLocaleString("en")} more` : `${counted(rest, "term")}, but no clear topic`),
  ];
}

/** On a narrow screen it starts folded, so that the suggestions are in sight. */
export function facetPanel(sources, choose) {
  const [diagram, terms] = [html("div"), html("div", { class: "terms" })];
  const picker = choices("Interests from", Object.fromEntries(sources.map((name) => [name, SOURCES[name]])), (source) => choose({ source }));
  const summary = html("summary", {}, html("h2", {}, "Interests"));
  const element = html("details", { class: "panel facets" }, summary, sources.length > 1 && picker.element, diagram, terms);
  element.open = matchMedia("(min-width: 861px)").matches;
  let [drawn, chosen] = [null, null];

  function show(user, facet) {
    const pick = (name) => choose({ facet: name === chosen ? null : name });
    if (user !== drawn) fill(diagram, facetDiagram(user.facet_sizes, pick));
    [drawn, chosen] = [user, facet];
    picker.mark(user.source);
    for (const each of diagram.querySelectorAll(".facet")) each.setAttribute("aria-pressed", each.dataset.facet === facet);
    fill(terms, facet ? termList(user, facet) : html("p", {}, "Choose a region to get suggestions from its interests alone."));
  }

  return { element, terms, show };
}
