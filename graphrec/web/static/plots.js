// Rates with their intervals: as lines with bands over the days, and as a bar in a table.

import { svg } from "./dom.js";

const HEIGHT = 280;
const MARGIN = { left: 52, right: 24, top: 10, bottom: 26 };
const DATE_ROOM = 80;

export const percent = (share) => share.toLocaleString("en", { style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });

const date = (day) => new Date(day).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** From 0 to at least `top`, in round steps. */
function ticks(top) {
  const power = 10 ** Math.floor(Math.log10(top / 5));
  const step = [1, 2, 5, 10].map((times) => times * power).find((each) => top / each <= 5);
  return Array.from({ length: Math.ceil(top / step) + 1 }, (_, at) => at * step);
}

/** The stretches of days that have a value. A day without impressions has no rate, and breaks the line. */
function stretches(days) {
  const found = [[]];
  for (const day of days) day.value === null ? found.push([]) : found.at(-1).push(day);
  return found.filter((stretch) => stretch.length);
}

/** Every line has the same days. */
export function timePlot(lines, measure, title, width) {
  const isRate = measure !== "impressions";
  const dates = lines[0].days.map((tally) => tally.key);
  const series = lines.map(({ days }) => days.map((tally, at) => ({ at, ...(isRate ? tally[measure] : { value: tally[measure] }) })));
  // The interval of a day with few impressions can reach 100%, which would flatten all the others.
  const most = (key) => Math.max(...series.flat().map((day) => day[key] ?? 0));
  const levels = ticks(isRate ? Math.max(0.01, Math.min(most("high"), 2 * most("value") || 1)) : Math.max(5, most("value")));
  const x = (at) => MARGIN.left + ((at + 0.5) / dates.length) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => MARGIN.top + (1 - Math.min(1, value / levels.at(-1))) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const through = (days, key) => days.map((day) => `${x(day.at)},${y(day[key])}`).join("L");
  const said = (day) => (isRate ? `${percent(day.value)} (${percent(day.low)} to ${percent(day.high)})` : day.value.toLocaleString("en"));

  function line(days, at) {
    const band = (stretch) =>
      svg("path", { class: stretch.length > 1 ? "band" : "band lone", d: `M${through(stretch, "high")}L${through(stretch.toReversed(), "low")}Z` });
    const dot = (day) =>
      svg("circle", { cx: x(day.at), cy: y(day.value), r: dates.length > 45 ? 2 : 3 }, svg("title", {}, `${lines[at].name}, ${date(dates[day.at])}: ${said(day)}`));
    const parts = stretches(days);
    return svg(
      "g",
      { class: lines[at].colour },
      isRate && parts.map(band),
      parts.map((stretch) => svg("path", { class: "trace", d: `M${through(stretch, "value")}` })),
      parts.flat().map(dot),
    );
  }

  const level = (value) => [
    svg("path", { class: "grid", d: `M${MARGIN.left},${y(value)}H${width - MARGIN.right}` }),
    svg("text", { class: "level", x: MARGIN.left - 8, y: y(value) + 4 }, value.toLocaleString("en", isRate ? { style: "percent", maximumFractionDigits: 1 } : { notation: "compact" })),
  ];
  const every = Math.ceil((dates.length * DATE_ROOM) / width);
  const names = dates.map((day, at) => (dates.length - 1 - at) % every === 0 && svg("text", { x: x(at), y: HEIGHT - 6 }, date(day)));
  const label = `${title} by day, for ${lines.map(({ name }) => name).join(", ")}`;
  return svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label }, levels.flatMap(level), names, series.map(line));
}

export function intervalBar({ value, low, high }, top) {
  const x = (share) => 4 + 112 * Math.min(1, share / (top || 1));
  return svg(
    "svg",
    { class: "interval", viewBox: "0 0 120 10", "aria-hidden": true },
    svg("path", { class: "grid", d: "M4,5H116" }),
    svg("path", { class: "span", d: `M${x(low)},5H${x(high)}` }),
    svg("circle", { cx: x(value), cy: 5, r: 3.5 }),
  );
}
