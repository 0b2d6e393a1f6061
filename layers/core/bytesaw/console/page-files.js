// The list of files.

import { reload } from "./address.js";
import { list } from "./api.js";
import { h } from "./dom.js";
import { NONE, baseName, count, duration, plural, size } from "./format.js";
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

const transactionsOf = (file) => file.transactionCount + (file.totals.transactions.inLines ?? 0);

function findings({ faultCount, warningCount }) {
  if (faultCount) return h("span.problem", plural(faultCount, "fault"));
  return warningCount ? h("span.caution", plural(warningCount, "warning")) : h("span.muted", NONE);
}

export async function filesPage({ parts, query, signal }) {
  const { items, next } = await list(["executions"], { pageToken: query.page }, 25, signal);
  const nothing = query.page
    ? empty("No more files")
    : empty(
        "No files yet",
        h("p", "Drop a file in the input bucket, or run a job into this store:"),
        h("code.command", "bytesaw fragment inventory.edi out/"),
      );
  const actions = button("Refresh", reload, { id: "refresh" });
  return {
    title: "Files",
    content: [
      heading("Files", { about: "Every run in this store, newest first.", actions }),
      h("div.card", items.length ? table("Files", COLUMNS, items) : nothing, pager(parts, query, next)),
    ],
  };
}
