// Calls to the server. On a 401, the user is asked for a token and the call is retried.

import { askForToken, token } from "./token.js";

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
    this.isRetryable = status === 0 || status === 401 || status >= 500;
  }
}

async function call(path, options = {}) {
  const sent = token();
  const headers = { ...options.headers, ...(sent && { Authorization: `Bearer ${sent}` }) };
  const unanswered = () => {
    throw new ApiError(0, "The server does not answer. Check that it is running.");
  };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(unanswered);
  if (response.ok) return { body: await response.json().catch(unanswered), headers: response.headers };
  if (response.status === 401) {
    if (token() !== sent || (await askForToken())) return call(path, options);
    throw new ApiError(401, "This server needs a token.");
  }
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error?.replace(/`(.*?)`/g, "“$1”") ?? `The server failed (${response.status}).`);
}

const ask = (path, query) => call(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);

export const get = async (path, query = {}) => (await ask(path, query)).body;

export async function findPeople(query) {
  const { body, headers } = await ask("people", query);
  return { people: body, total: Number(headers.get("X-Total-Count")) };
}

export async function search(query) {
  const { body, headers } = await ask("search", query);
  return { people: body, unmatched: headers.get("X-Unmatched-Words")?.split(",").map(decodeURIComponent) ?? [] };
}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, { method: "POST", headers, body: JSON.stringify(body) })).body;
}

/** Returns `begin`. Call it for each request; it returns a function that says whether that request is still the newest. */
export function requestTracker() {
  let newest;
  return () => {
    const mine = (newest = Symbol());
    return () => mine === newest;
  };
}
