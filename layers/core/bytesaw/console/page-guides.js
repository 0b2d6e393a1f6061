// The list of guides.

import { list } from "./api.js";
import { fill, h } from "./dom.js";
import { NONE } from "./format.js";
import { empty, heading, link, table } from "./widgets.js";

const COLUMNS = [
  ["Guide", (guide) => link(["guides", guide.id], guide.id), "name"],
  ["Name", (guide) => (guide.nickname ? `${guide.name} (${guide.nickname})` : guide.name), "text"],
  ["Set", (guide) => guide.transactionSet, "wide"],
  ["Release", (guide) => guide.release, "wide"],
  ["Cut on", (guide) => (guide.fragmentOn ? h("code", guide.fragmentOn) : NONE)],
];

export async function guidesPage({ signal }) {
  const { items } = await list(["guides"], {}, 100, signal);
  const results = h("div");
  const search = h("input", { type: "search", placeholder: "837P, or invoice", oninput: show });
  function show() {
    const wanted = search.value.trim().toLowerCase();
    const found = items.filter((guide) => `${guide.id} ${guide.nickname ?? ""} ${guide.name}`.toLowerCase().includes(wanted));
    fill(results, found.length ? table("Guides", COLUMNS, found) : empty("No guide matches"));
  }
  show();
  const about = "Open one to choose the loop to fragment on. A guide of your own is linked from its transactions.";
  return {
    title: "Guides",
    content: [
      heading("Guides", { about }),
      h("div.card", h("div.filters", { role: "search" }, h("label", "Find a guide", search)), results),
    ],
  };
}
