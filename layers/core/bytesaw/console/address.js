// Paths, of the API and of the console's own pages. Whatever is put into one is escaped.

export function path(parts, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value || value === 0)).toString();
  return parts.map(encodeURIComponent).join("/") + (search && `?${search}`);
}

export const href = (parts, query) => `#/${path(parts, query)}`;

export function here() {
  const [, route, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const parts = route.split("/").filter(Boolean).map(decoded);
  return { parts: parts.length ? parts : ["files"], query: Object.fromEntries(new URLSearchParams(search)) };
}

export function go(hash) {
  if (hash === location.hash) reload();
  else location.hash = hash;
}

export const reload = () => dispatchEvent(new HashChangeEvent("hashchange"));

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // a mistyped address, which the API will not find
  }
}
