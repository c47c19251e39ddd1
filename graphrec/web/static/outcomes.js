// What came of the suggestions that a site showed: over time, by label and by position.

import { get, requestTracker } from "./api.js";
import { address, button, choices, counted, fill, html, notice } from "./dom.js";
import { intervalBar, percent, timePlot } from "./plots.js";
import { showMessage } from "./feedback.js";

const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days" };
const MEASURES = { follow_rate: "Follow rate", click_rate: "Click rate", impressions: "Impressions" };
const RATES = ["click_rate", "follow_rate"];
const COUNTS = { impressions: "Impressions", clicks: "Clicks", follows: "Follows" };
const FIRST_LINES = 2; // the bands of more would hide each other
const SMALL_SAMPLE = 1 / 20;

const labelOf = (key) => key ?? "No label";
const range = ({ low, high }, show) => `${show(low)} to ${show(high)}`;
const points = (share) => (share * 100).toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay: "exceptZero" });
const panel = (title, ...rest) => html("section", { class: "panel" }, html("h2", {}, title), ...rest);

function totals(total) {
  const figure = (name, value, note) => html("li", { class: "panel" }, html("span", {}, name), html("b", {}, value.toLocaleString("en")), html("span", {}, note));
  const share = (rate) => `${percent(rate.value)} (${range(rate, percent)})`;
  return html(
    "ul",
    { class: "figures" },
    figure("Impressions", total.impressions, `to ${counted(total.users, "user")}`),
    figure("Clicks", total.clicks, share(total.click_rate)),
    figure("Follows", total.follows, share(total.follow_rate)),
  );
}

function table(title, tallies, name) {
  const shown = tallies.filter((tally) => tally.impressions);
  // A small sample's wide interval would squeeze all the others, so it does not set the scale.
  const most = Math.max(...shown.map((tally) => tally.impressions));
  const solid = shown.filter((tally) => tally.impressions >= SMALL_SAMPLE * most);
  const tops = Object.fromEntries(RATES.map((rate) => [rate, Math.max(...solid.map((tally) => tally[rate].high))]));
  const rateCell = (rate, top, kind) =>
    html("td", { class: `rate ${kind}` }, html("b", {}, percent(rate.value)), html("small", {}, range(rate, percent)), intervalBar(rate, top));
  const row = (tally) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name(tally.key)),
      Object.keys(COUNTS).map((count) => html("td", { class: count }, tally[count].toLocaleString("en"))),
      RATES.map((rate) => rateCell(tally[rate], tops[rate], rate)),
    );
  const head = html(
    "tr",
    {},
    html("th", {}, title),
    Object.entries(COUNTS).map(([count, text]) => html("th", { class: count }, text)),
    RATES.map((rate) => html("th", { class: `rate ${rate}` }, MEASURES[rate])),
  );
  return html("div", { class: "wide" }, html("table", {}, html("thead", {}, head), html("tbody", {}, shown.map(row))));
}

/** Each name switches its line on and off. The last visible line cannot be switched off. */
function legend(lines, others, redraw) {
  function entry(line) {
    const onclick = () => {
      line.isOn = !line.isOn || !lines.some((other) => other !== line && other.isOn);
      toggle.setAttribute("aria-pressed", line.isOn);
      redraw();
    };
    const toggle = button({ class: line.colour, "aria-pressed": line.isOn, onclick }, html("bdi", {}, line.name));
    return html("li", {}, toggle);
  }
  return html("figcaption", {}, html("ul", {}, lines.map(entry), others > 0 && html("li", {}, `and ${counted(others, "label")} in the table`)));
}

function comparison(each) {
  const verdict = (rate) => {
    const { value, low, high } = each[rate];
    const finding = low > 0 ? "higher" : high < 0 ? "lower" : "no clear difference";
    return html("p", {}, `${MEASURES[rate]}: `, html("b", {}, finding), `, ${points(value)} points (${range(each[rate], points)})`);
  };
  const names = [html("bdi", {}, labelOf(each.label)), " against ", html("bdi", {}, labelOf(each.against))];
  return html("li", {}, html("h3", {}, names), RATES.filter((rate) => each[rate].value !== null).map(verdict));
}

/** A period may lack the label to compare with. The most shown one then stands in, and the choice is kept for other periods. */
async function load({ days, label, against }) {
  if (label || !against) return get("outcomes", { days, label });
  return get("outcomes", { days, against }).catch((error) => {
    if (error.status !== 422) throw error;
    return get("outcomes", { days });
  });
}

function againstPicker({ by_label, comparisons }, chosen, choose) {
  if (!comparisons.length) return null;
  const [{ against }] = comparisons;
  const options = by_label.map(({ key }) => key && new Option(key, key, false, key === against));
  return html(
    "div",
    { class: "against" },
    html("label", { for: "against" }, "Compare with"),
    html("select", { id: "against", onchange: (event) => choose(event.target.value) }, options),
    chosen && chosen !== against && html("span", {}, html("bdi", {}, `“${chosen}”`), " was not shown in this period."),
  );
}

export async function outcomesView(state) {
  let choice = { days: Object.hasOwn(PERIODS, state.days) ? state.days : "30", label: state.label, against: state.against };
  let measure = "follow_rate";
  let lines = [];
  let found = await load(choice);
  const begin = requestTracker();
  const [scope, body, plot] = [html("div", { class: "scope" }), html("div", { class: "report" }), html("div")];
  const periods = choices("Period", PERIODS, (days) => update({ ...choice, days }));
  const measures = choices("Measure", MEASURES, (name) => {
    measure = name;
    drawPlot();
  });

  function drawPlot() {
    measures.mark(measure);
    if (plot.clientWidth) fill(plot, timePlot(lines.filter((line) => line.isOn), measure, MEASURES[measure], plot.clientWidth));
  }

  function draw() {
    const only = (key) => (key ? html("a", { href: address({ page: "outcomes", ...choice, label: key }), dir: "auto" }, key) : labelOf(key));
    const everyLabel = address({ page: "outcomes", ...choice, label: null });
    periods.mark(choice.days);
    fill(scope, choice.label && html("a", { class: "filter", href: everyLabel, title: "Back to every label" }, `${choice.label} only  ×`), periods.element);
    if (!found.total.impressions) {
      return fill(body, notice("Nothing was shown in this period. A site reports what it shows as “shown” events, to POST /api/events."));
    }
    // The lines that were on stay on, if any of them is left.
    const kept = found.by_label_and_day.filter(({ label }) => lines.some((line) => line.isOn && line.label === label));
    const on = kept.length ? kept : found.by_label_and_day.slice(0, FIRST_LINES);
    lines = found.by_label_and_day.map((each, at) => ({ ...each, name: labelOf(each.label), colour: `line-${at}`, isOn: on.includes(each) || each.label === choice.against }));
    const picker = againstPicker(found, choice.against, (against) => update({ ...choice, against }));
    const hadFocus = document.activeElement.id === "against";
    const figure = html("figure", { class: "plot" }, plot, legend(lines, found.by_label.length - lines.length, drawPlot));
    fill(
      body,
      totals(found.total),
      html("section", { class: "panel" }, html("header", {}, html("h2", {}, "By day"), measures.element), figure),
      panel("By label", table("Label", found.by_label, only), picker, html("ul", { class: "comparisons" }, found.comparisons.map(comparison))),
      panel("By position", table("Position", found.by_position, (key) => `${key ?? "Unknown"}`)),
      html("p", { class: "method" }, `${found.since} to ${found.until}, in UTC. Rates are shares of impressions. Bands, bars and ranges are 95% intervals.`),
    );
    if (hadFocus) picker?.querySelector("select").focus({ preventScroll: true });
    drawPlot();
  }

  async function update(next) {
    const isNewest = begin();
    try {
      const fresh = await load(next);
      if (!isNewest() || !body.isConnected) return;
      [found, choice] = [fresh, next];
      history.replaceState(history.state, "", address({ page: "outcomes", ...choice }));
      showMessage();
      draw();
    } catch (error) {
      if (isNewest()) showMessage(error.message, () => update(next));
    }
  }

  draw();
  const heading = html("div", { class: "heading" }, html("h1", { tabindex: -1 }, "Outcomes"), scope);
  return {
    title: "Outcomes",
    element: html("div", { class: "outcomes" }, heading, body),
    enter() {
      drawPlot();
      addEventListener("resize", drawPlot);
    },
    leave: () => removeEventListener("resize", drawPlot),
  };
}
