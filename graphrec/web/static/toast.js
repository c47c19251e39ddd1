// The line at the bottom that says what was recorded, and takes it back.

import { button, fill, html } from "./dom.js";

const box = document.getElementById("toast");
const done = []; // newest last

function show(text = done.at(-1)?.text) {
  const undoing = done.length > 0 && button({ onclick: undo, "aria-keyshortcuts": "Control+Z" }, "Undo");
  const closing = button({ onclick: clearToast, "aria-label": "Close" }, "×");
  fill(box, text && html("div", {}, html("span", {}, text), undoing, closing));
}

async function undo() {
  const last = done.pop();
  if (!last) return;
  show();
  try {
    await last.takeBack();
  } catch (error) {
    done.push(last);
    show(error.message);
  }
}

export function offerUndo(text, takeBack) {
  done.push({ text, takeBack });
  show();
}

export const tell = (text) => show(text);

export function clearToast() {
  done.length = 0;
  show();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input")) undo();
});
