// The list of files, with its filters.

import { go, href, reload } from "./address.js";
import { list } from "./api.js";
import { h } from "./dom.js";
import { NONE, baseName, count, duration, plural, size } from "./format.js";
import { errorQueue, webhookCount } from "./sending.js";
import { button, empty, heading, link, pager, status, table, when } from "./widgets.js";

const COLUMNS = [
  ["File", (file) => link(["files", file.executionId], baseName(file.source.name)), "name"],
  ["Status", (file) => status(file.status)],
  ["Job", (file) => file.job, "wide"],
  ["Size", (file) => size(file.sizeBytes), "figure"],
  ["Duration", (file) => duration(file.durationMs), "figure"],
  ["Transactions", (file) => (file.job === "fragment" ? count(transactionsOf(file)) : NONE), "figure"],
  ["Pieces", (file) => count(file.pieceCount), "figure"],
  ["Findings", findings],
  ["Started", (file) => when(file.createdAt), "muted"],
];

const STATUSES = [
  ["", "Any"],
  ["FAILED,PARTIALLY_COMPLETED,STOPPED", "Needs attention"],
  ["COMPLETED", "Completed"],
  ["IN_PROGRESS", "In progress"],
  ["PARTIALLY_COMPLETED", "Partly completed"],
  ["FAILED", "Failed"],
  ["STOPPED", "Stopped"],
];

const transactionsOf = (file) => file.transactionCount + (file.totals.transactions.inLines ?? 0);

function findings({ faultCount, warningCount, failedWebhookCount, eventsUnsent, duplicateOf }) {
  if (faultCount) return h("span.problem", plural(faultCount, "fault"));
  if (failedWebhookCount > 1) return h("span.problem", `${webhookCount(failedWebhookCount)} failed webhooks`);
  if (failedWebhookCount) return h("span.problem", "1 failed webhook");
  if (eventsUnsent) return h("span.problem", "Events not sent");
  if (duplicateOf?.length) return h("span.caution", "Duplicates not sent");
  return warningCount ? h("span.caution", plural(warningCount, "warning")) : h("span.muted", NONE);
}

export async function filesPage({ parts, query, signal }) {
  const filters = { status: query.status, name: query.name, since: midnight(query.from), until: midnight(query.to, 1) };
  const filtered = Object.values(filters).some(Boolean);
  const { items, next } = await list(["executions"], { ...filters, pageToken: query.page }, 25, signal);
  const rows = items.length ? table("Files", COLUMNS, items) : nothing(filtered, query.page, next);
  const actions = button("Refresh", reload, { id: "refresh" });
  return {
    title: "Files",
    content: [
      heading("Files", { about: "Every run in this store, newest first.", actions }),
      await errorQueue(signal),
      h("div.card", form(query, filtered), rows, pager(parts, query, next)),
    ],
  };
}

/** Days are the reader's own, as the times in the table are. The API refuses what is no date. */
function midnight(day, daysLater = 0) {
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return day && (moment.toJSON() ?? day);
}

function nothing(filtered, later, more) {
  if (more) return empty("No match so far", h("p", "Choose Next to search older files."));
  if (later) return empty("No more files");
  if (filtered) return empty("No file matches");
  return empty(
    "No files yet",
    h("p", "Drop a file in the input bucket, or run a job into this store:"),
    h("code.command", "bytesaw fragment inventory.edi out/"),
  );
}

function form(query, filtered) {
  function onsubmit(event) {
    event.preventDefault();
    go(href(["files"], Object.fromEntries(new FormData(event.target))));
  }
  const input = (name, more) => h("input", { id: `filter-${name}`, name, value: query[name], ...more });
  const options = STATUSES.map(([value, label]) => h("option", { value, selected: value === query.status }, label));
  return h(
    "form.filters",
    { role: "search", onsubmit },
    h("label", "Name", input("name", { placeholder: "Any part of it", autocomplete: "off" })),
    h("label", "Status", h("select", { id: "filter-status", name: "status" }, options)),
    h("label", "From", input("from", { type: "date" })),
    h("label", "To", input("to", { type: "date" })),
    h("button.button.primary", { id: "filter" }, "Filter"),
    filtered && h("a.button", { href: href(["files"]) }, "Clear"),
  );
}
