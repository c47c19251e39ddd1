// How a person looks, wherever they appear.

import { html } from "./dom.js";

export const handleOf = (person) => (person.handle ? `@${person.handle.replace(/^@/, "")}` : person.id);

export const nameOf = (person) => person.name || person.handle || person.id;

export function initials(person) {
  const words = nameOf(person).match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const letters = words.length > 1 ? words.slice(0, 2).map((word) => [...word][0]) : [...words[0]].slice(0, 2);
  return letters.join("").toUpperCase();
}

/** Gives an element the person's own hue. */
export function tinted(element, person) {
  const hue = [...person.id].reduce((sum, letter) => (sum * 131 + letter.codePointAt(0) * 47) % 359, 7);
  element.style.setProperty("--hue", hue);
  return element;
}

export const avatar = (person) =>
  tinted(html("span", { class: "avatar", "aria-hidden": true }, initials(person)), person);

export const handle = (person) =>
  handleOf(person) !== nameOf(person) && html("bdi", { class: "handle" }, handleOf(person));

export const byline = (person) =>
  html("span", { class: "byline" }, html("bdi", { class: "name" }, nameOf(person)), handle(person));

export const bio = (person) => person.bio && html("p", { class: "bio", dir: "auto" }, person.bio);

/** The server gives no address but http(s). */
export function profileLink(person) {
  const attributes = { class: "outside", href: person.url, target: "_blank", rel: "noopener noreferrer" };
  return person.url && html("a", { ...attributes, title: person.url }, "Profile ↗");
}
