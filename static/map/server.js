// The page's address is its whole state. Requests to the server carry the parts of it that they need.
const root = document.getElementById("map");

export const FILTERS = ["kind", "lane", "category", "since", "until", "state"];

export const setting = (name) => new URLSearchParams(location.search).get(name) ?? "";

export const settings = (names) => Object.fromEntries(names.map((name) => [name, setting(name)]));

/** This page's address with some settings changed. An empty value takes one out. */
export function addressWith(changes) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries({ space: root.dataset.space, ...changes })) {
    if (value) query.set(name, value);
    else query.delete(name);
  }
  return `${location.pathname}?${query}`;
}

export class ServerError extends Error {}

export async function request(path, query = {}) {
  const given = Object.entries({ space: root.dataset.space, ...query }).filter(([, value]) => value !== "");
  const reply = await fetch(`${root.dataset.base}${path}/?${new URLSearchParams(given)}`).catch(() => null);
  if (!reply) throw new ServerError("The server cannot be reached.");
  if (reply.redirected) throw new ServerError("You are signed out. Load the page again to sign in.");
  if (reply.ok) return reply;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  throw new ServerError(page.getElementById("error-message")?.textContent ?? `The server answered ${reply.status}.`);
}

export const requestJson = async (path, query) => (await request(path, query)).json();

const texts = new Map();

/** Fetches the words of these memories, unless they are known already. */
export async function fetchTexts(ids) {
  const missing = ids.filter((id) => !texts.has(id));
  if (!missing.length) return;
  for (const memory of (await requestJson("texts", { ids: missing.join(",") })).memories) texts.set(memory.id, memory);
}

export const knownText = (id) => texts.get(id);

export const forgetTexts = () => texts.clear();
