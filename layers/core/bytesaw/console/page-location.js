// Leads from a byte of a file to its transaction, or says why there is none to show.

import { href } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { baseName, count } from "./format.js";
import { empty, heading, link, loading } from "./widgets.js";

/** Where on a transaction's page a warning's place is. `view` is "json", "x12", or nothing for the page itself. */
export function placeIn(transactionId, { view, fragment, position }) {
  const json = fragment === undefined ? ["output"] : ["fragments", fragment];
  const tab = view === "x12" ? ["input"] : view === "json" ? json : [];
  return href(["transactions", transactionId, ...tab], { segment: view && position });
}

export async function locationPage({ parts: [, id, , byte], query, signal }) {
  const found = await get(["executions", id, "location"], { byte }, signal);
  const title = `Byte ${count(found.byte)}`;
  if (found.transactionId) {
    location.replace(placeIn(found.transactionId, query));
    return { title, content: [h("h1.unseen", { tabindex: -1 }, title), loading()] };
  }
  const name = `${found.set} · ${found.controlNumber}`;
  const withheld = link(["files", id, "withheld"], "See what was not sent", { search: found.controlNumber });
  const why = {
    heldBack: () => empty(`${name} was held back`, withheld),
    duplicate: () => empty(`${name} is a duplicate`, link(["files", found.duplicateOf], "Open the file that had it")),
    sent: () => empty(`${name} went out as JSON Lines`, h("p", "Its lines are in the file's pieces.")),
  }[found.kind];
  const body = why?.() ?? empty("No transaction that was sent has this byte", withheld);
  const file = await get(["executions", id], {}, signal);
  const crumbs = [link(["files"], "Files"), link(["files", id], baseName(file.source.name))];
  return { title, content: [heading(title, { crumbs }), h("div.card", body)] };
}
