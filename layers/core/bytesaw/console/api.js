// Every request. The key goes to the API alone, never to a download URL.

import { path } from "./address.js";

const BASE = "2023-08-01/"; // relative, since a deployed API may sit under a stage path
const KEY = "bytesaw.key";
const REQUESTS_PER_PAGE = 20;

export class ApiError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
    this.missing = status === 400 || status === 404; // the address is at fault, so a retry is no use
  }
}

export const key = {
  get: () => sessionStorage.getItem(KEY),
  set: (value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

export const get = (parts, query, signal) => call(parts, query, { signal });

export const post = (parts, body) => call(parts, {}, { method: "POST", body: JSON.stringify(body) });

async function call(parts, query, options) {
  const headers = key.get() ? { Authorization: key.get() } : {};
  if (options.body) headers["Content-Type"] = "application/json";
  const unreachable = "The API did not answer. Check your connection, and that the server is running.";
  const response = await request(BASE + path(parts, query), { headers, ...options }, unreachable);
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.message ?? `The API answered with status ${response.status}.`, response.status);
}

/** Up to `size` items. The API's pages may come short, so this reads on, but not for ever. */
export async function list(parts, query, size, signal) {
  const items = [];
  let { pageToken } = query;
  for (let n = 0; n < REQUESTS_PER_PAGE; n++) {
    const page = await get(parts, { ...query, pageToken, pageSize: size - items.length }, signal);
    items.push(...page.items);
    pageToken = page.nextPageToken;
    if (!pageToken || items.length >= size) break;
  }
  return { items, next: pageToken };
}

export async function downloadUrl(parts, signal) {
  const answer = await get([...parts.slice(0, -1), `${parts.at(-1)}-url`], {}, signal);
  return new URL(answer.documentDownloadUrl, location.href);
}

/** A document's text, or that of its first `limit` bytes. */
export async function documentText(parts, limit, signal) {
  const options = { headers: limit ? { Range: `bytes=0-${limit - 1}` } : {}, signal, cache: "no-store" };
  const response = await request(await downloadUrl(parts, signal), options, "The document could not be fetched.");
  if (response.status === 404) throw new ApiError("The document is no longer in the store.", 404);
  if (!response.ok) throw new ApiError(`The store answered with status ${response.status}.`);
  // As a stream, the decoder drops a character that the range has cut in two.
  return new TextDecoder().decode(await response.arrayBuffer(), { stream: Boolean(limit) });
}

async function request(url, options, unreachable) {
  try {
    return await fetch(url, options);
  } catch (error) {
    throw options.signal?.aborted ? error : new ApiError(unreachable);
  }
}
