// Saves feedback, and shows the toast with its messages and Undo. A step is one follow or dismissal on the undo stack.

import { post } from "./api.js";
import { button, fill, html } from "./dom.js";

const toast = document.getElementById("toast");
let steps = []; // newest last
let message = null;
let writes = Promise.resolve();

/** How many writes have ended, saved or not. */
export let finishedWrites = 0;

/** One at a time, so that the store gets them in the order of the clicks. */
function write(path, body) {
  const answer = writes.then(() => post(path, body)).finally(() => finishedWrites++);
  writes = answer.catch(() => {});
  return answer;
}

/** None while a message about a later step is shown, since Undo would seem to refer to that step. */
const undoableStep = () => (message && !message.subject ? undefined : steps.at(-1));

function show() {
  const line = (kind, text, action, onclick) =>
    html("div", { class: kind }, html("span", {}, text), action, button({ onclick, "aria-label": "Close" }, "×"));
  const step = undoableStep();
  fill(
    toast,
    message && line("message", message.text, message.retry && button({ onclick: retry }, "Try again"), () => showMessage()),
    step && line("step", step.text, button({ onclick: undo, "aria-keyshortcuts": "Control+Z" }, "Undo"), clearUndoStack),
  );
}

/** Without a text, clears the message. `subject` identifies it for `clearMessage`. */
export function showMessage(text, retry, subject) {
  message = text && { text, retry, subject };
  show();
}

/** Clears the message if it is about this subject, which has now succeeded. */
export const clearMessage = (subject) => message?.subject === subject && showMessage();

function retry() {
  const again = message.retry;
  showMessage();
  again();
}

/** Saves feedback as a step that can be undone from now on, even before it is saved. Returns whether it was stored. */
export async function saveFeedback(feedback, { doing, done, refused, again, undone }) {
  const step = { text: doing, name: done, undone, saved: write("feedback", feedback) };
  const drop = () => (steps = steps.filter((each) => each !== step));
  steps.push(step);
  showMessage();
  try {
    const { undo } = await step.saved;
    step.text = done;
    if (!undo && steps.includes(step)) {
      drop();
      showMessage(`${done}. That was saved before, so it cannot be undone here.`);
    }
    show();
    return true;
  } catch (error) {
    drop();
    showMessage(`${refused}. ${error.message}`, error.isRetryable && again);
    return false;
  }
}

async function undoStep(step) {
  const { undo } = await step.saved.catch(() => ({}));
  if (!undo) return;
  try {
    await write("undo", { undo });
    await step.undone();
  } catch (error) {
    showMessage(`Could not undo “${step.name}”. ${error.message}`, error.isRetryable && (() => undoStep(step)), undoStep);
  }
}

function undo() {
  if (!undoableStep()) return;
  const step = steps.pop();
  showMessage(!steps.length && "Nothing more to undo."); // the bar stays, or one more click would land on a card's button
  undoStep(step);
}

export function clearUndoStack() {
  steps = [];
  showMessage();
}

document.addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.repeat;
  if (isUndo && !event.target.matches("input")) (message?.subject === undoStep && message.retry ? retry : undo)();
});
