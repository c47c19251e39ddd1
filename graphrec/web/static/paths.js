// The paths to a suggestion: the user on the left, the suggestion on the right, what links them between.

import { address, counted, html, notice, shortened, svg } from "./dom.js";
import { handleOf, initials, nameOf, silhouette, tinted } from "./people.js";

const ROW = 34;
const END = 22; // the radius of the two people at the ends
const LETTER = 7.2; // the approximate width of a letter
const MAX_PEOPLE = 6;
// For each kind, whether the arrow on the left, and the one on the right, points right (1) or left (-1).
const KINDS = {
  friends: { arrows: [1, 1], legend: (n) => `through ${counted(n, "friend")}` },
  followers: { arrows: [-1, -1], legend: (n) => `back through ${counted(n, "follower")}` },
  both_follow: { arrows: [1, -1], legend: (n) => `both follow ${counted(n, "account")}` },
  follow_both: { arrows: [-1, 1], legend: (n) => `${counted(n, "follower")} in common` },
  shared: { arrows: [0, 0], legend: () => "shared interests" },
};

/** The rows to draw. A person appears once, on the most telling of their paths, and the kinds share the room. */
function pathRows(paths, termLabel) {
  const people = new Map();
  for (const kind of Object.keys(KINDS)) {
    const fresh = paths[kind].people?.filter((person) => !people.has(person.id)) ?? [];
    fresh.forEach((person, place) => people.set(person.id, { kind, place, label: handleOf(person), href: address({ user: person.id }) }));
  }
  const first = [...people.values()].sort((a, b) => a.place - b.place).slice(0, MAX_PEOPLE);
  const terms = paths.shared.map((term) => ({ kind: "shared", label: termLabel(term), href: address({ q: term }) }));
  return [...[...people.values()].filter((row) => first.includes(row)), ...terms];
}

function edge([x1, y1], [x2, y2], arrow) {
  const middle = (x1 + x2) / 2;
  // Halfway along, where the arrows of many paths do not pile up.
  const angle = (Math.atan2(2 * (y2 - y1), x2 - x1) * 180) / Math.PI + (arrow < 0 ? 180 : 0);
  const transform = `translate(${middle},${(y1 + y2) / 2}) rotate(${angle})`;
  return [
    svg("path", { class: "edge", d: `M${x1},${y1}C${middle},${y1} ${middle},${y2} ${x2},${y2}` }),
    arrow && svg("path", { class: "arrow", d: "M-4,-4L5,0L-4,4Z", transform }),
  ];
}

function end(person, x, y) {
  const parts = [svg("title", {}, nameOf(person)), svg("circle", { cx: x, cy: y, r: END })];
  const face = initials(person) ? svg("text", { x, y }, initials(person)) : silhouette({ x: x - 11, y: y - 11, width: 22, height: 22 });
  return tinted(svg("g", { class: "end" }, parts, face), person);
}

function drawing(user, other, rows, width) {
  const height = Math.max(rows.length * ROW, 2 * END + 4);
  const pill = Math.min(170, width * 0.42);
  const [left, right] = [[2 * END + 2, height / 2], [width - 2 * END - 2, height / 2]];
  const drawn = rows.map(({ kind, label, href }, at) => {
    const [x, y] = [(width - pill) / 2, ((at + 0.5) * height) / rows.length];
    return svg(
      "g",
      { class: `step ${kind}` },
      edge(left, [x, y], KINDS[kind].arrows[0]),
      edge([x + pill, y], right, KINDS[kind].arrows[1]),
      svg(
        "a",
        { href, "aria-label": label },
        svg("rect", { x, y: y - 13, width: pill, height: 26, rx: 13 }, svg("title", {}, label)),
        svg("text", { x: width / 2, y }, shortened(label, Math.floor((pill - 10) / LETTER))),
      ),
    );
  });
  const label = `Between ${nameOf(user)} and ${nameOf(other)}`;
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, role: "group", "aria-label": label },
    drawn,
    end(user, left[0] - END, left[1]),
    end(other, right[0] + END, right[1]),
  );
}

export function pathGraph(user, other, paths, termLabel, room) {
  const rows = pathRows(paths, termLabel);
  const totals = Object.keys(KINDS).map((kind) => [kind, paths[kind].total ?? paths[kind].length]);
  // A kind whose people are all drawn under another kind has no colour in the legend.
  const colour = (kind) => (rows.some((row) => row.kind === kind) ? kind : undefined);
  const legend = totals.map(([kind, n]) => n && html("li", { class: colour(kind) }, KINDS[kind].legend(n)));
  const direct = `${nameOf(other)} follows ${nameOf(user)}`;
  if (!rows.length) return notice(paths.follows_you ? `${direct}.` : "There is no path of two steps to show.");
  return html(
    "figure",
    { class: "paths" },
    drawing(user, other, rows, Math.min(room, 540)),
    html("figcaption", {}, html("ul", {}, legend, paths.follows_you && html("li", {}, direct))),
  );
}
