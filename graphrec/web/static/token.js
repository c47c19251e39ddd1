// A typed token is kept only for this tab. The one in the link that `serve` prints expires with that run, so all tabs share it.

import { address } from "./dom.js";

const dialog = document.getElementById("token");
const input = dialog.querySelector("input");
let answer = null;

export const token = () => sessionStorage.getItem("token") ?? localStorage.getItem("token");

/** Keeps the address's token, and takes it out of the address, which people bookmark and share. */
export function takeToken({ token: given, ...state }) {
  if (!given) return state;
  sessionStorage.removeItem("token");
  if (/^[!-~]+$/.test(given)) localStorage.setItem("token", given);
  history.replaceState(history.state, "", address(state));
  dialog.close("given");
  return state;
}

/** Resolves to whether one was given. Calls that are refused together share one dialog. */
export function askForToken() {
  if (answer) return answer;
  dialog.querySelector(".refused").hidden = !token();
  dialog.returnValue = input.value = "";
  dialog.showModal();
  answer = new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "given")));
  return answer.finally(() => (answer = null));
}

dialog.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", input.value.trim().replace(/^http.*#token=/, ""));
  dialog.close("given");
});
dialog.querySelector(".plain").addEventListener("click", () => dialog.close());
