// The list of transactions, with its filters.

import { go, href } from "./address.js";
import { list } from "./api.js";
import { h } from "./dom.js";
import { baseName, count } from "./format.js";
import { empty, heading, link, pager, table, when } from "./widgets.js";

const FILTERS = [
  ["set", "Transaction set", "Such as 846"],
  ["partner", "Partner", "Partnership, profile or ISA id"],
  ["transactionControlNumber", "Control number", "ST02"],
  ["controlNumber", "Any envelope's number", "ST02, GS06 or ISA13"],
];

export function nameOf({ x12 }) {
  const { transactionSetIdentifier, controlNumber } = x12.metadata.transaction;
  return `${transactionSetIdentifier} · ${controlNumber}`;
}

export function transactionTable(transactions, { files }) {
  const columns = [
    ["Set · control", (each) => link(["transactions", each.transactionId], nameOf(each)), "name"],
    ["Sender", (each) => each.x12.metadata.sender.isa.id],
    ["Receiver", (each) => each.x12.metadata.receiver.isa.id],
    ["Release", (each) => each.x12.metadata.functionalGroup.release, "wide"],
    ["Interchange", (each) => each.x12.metadata.interchange.controlNumber, "figure.wide"],
    ["Fragments", (each) => count(each.fragments?.fragmentCount), "figure"],
    files && ["File", (each) => link(["files", each.fileExecutionId], baseName(each.source.name)), "text"],
    ["Processed", (each) => when(each.processedAt), "muted"],
  ];
  return table("Transactions", columns.filter(Boolean), transactions);
}

export async function transactionsPage({ parts, query, signal }) {
  const filters = Object.fromEntries(FILTERS.map(([name]) => [name, query[name]]));
  const filtered = Object.values(filters).some(Boolean);
  const { items, next } = await list(parts, { ...filters, pageToken: query.page }, 25, signal);
  const results = items.length ? transactionTable(items, { files: true }) : nothing(filtered, query.page, next);
  return {
    title: "Transactions",
    content: [
      heading("Transactions", { about: "From every X12 file, newest first." }),
      h("div.card", form(filters, filtered), results, pager(parts, query, next)),
    ],
  };
}

function nothing(filtered, later, more) {
  if (more) return empty("No match so far", h("p", "Choose Next to search older files."));
  if (later) return empty("No more transactions");
  if (filtered) {
    const unlisted = "For one that was held back, duplicate or written as JSON Lines, open its file.";
    return empty("No transaction matches", h("p", "A filter takes a whole value, not a part of one."), h("p", unlisted));
  }
  return empty("No transactions yet", h("p", "They appear here once an X12 file has been fragmented."));
}

function form(filters, filtered) {
  function onsubmit(event) {
    event.preventDefault();
    const entries = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    go(href(["transactions"], Object.fromEntries(entries)));
  }
  const field = ([name, label, placeholder]) =>
    h("label", label, h("input", { id: `filter-${name}`, name, placeholder, value: filters[name], autocomplete: "off" }));
  return h(
    "form.filters",
    { role: "search", onsubmit },
    FILTERS.map(field),
    h("button.button.primary", { id: "filter" }, "Filter"),
    filtered && h("a.button", { href: href(["transactions"]) }, "Clear"),
  );
}
