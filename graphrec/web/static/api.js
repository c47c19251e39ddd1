// Calls to the server. A token is kept for this tab only.

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function call(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal(0, "The server does not answer. Check that it is running, and try again.");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Refusal(response.status, body.error ?? `The server failed (${response.status}).`);
  return body;
}

export const get = (path, query = {}) =>
  call(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);

export const post = (path, body) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** Gives a function that marks a new request, and returns a test of whether that is still the newest. */
export function newestOnly() {
  let newest;
  return () => {
    const mine = (newest = Symbol());
    return () => mine === newest;
  };
}
