// Elements are built from text nodes only, so nothing that a user wrote can become markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces the children. Those that are empty, such as `bio && …` without a bio, are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, ...children);

export const notice = (text, retry) =>
  html("p", { class: "notice" }, text, retry && button({ class: "plain", onclick: retry }, "Try again"));

export const hero = (title, lead, ...rest) =>
  html("section", { class: "hero" }, html("h1", { tabindex: -1 }, title), lead && html("p", {}, lead), ...rest);

/** A row of buttons, of which `mark` shows one as chosen. */
export function choices(label, texts, choose) {
  const buttons = Object.entries(texts).map(([value, text]) => button({ value, onclick: () => choose(value) }, text));
  return {
    element: html("div", { class: "switch", role: "group", "aria-label": label }, buttons),
    mark: (value) => buttons.forEach((each) => each.setAttribute("aria-pressed", each.value === value)),
  };
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The URL fragment for a page. Never a bare #, which scrolls to the top and so loses the position for Back. */
export const address = (state) => `#${`${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}` || "start"}`;

export function shortened(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}
