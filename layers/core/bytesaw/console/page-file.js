// One file: its counts, faults, warnings and acknowledgments, and its transactions or pieces.

import { reload } from "./address.js";
import { get, list } from "./api.js";
import { h } from "./dom.js";
import { NONE, baseName, count, duration, size, withoutByte } from "./format.js";
import { transactionTable } from "./page-transactions.js";
import { deliveries, retryButtons, webhooks } from "./sending.js";
import { keyOf, pieceSearch, transactionSearch } from "./piece-search.js";
import { withheldLinks } from "./page-withheld.js";
import { warnings } from "./warnings.js";
import { button, downloadButton, empty, facts, heading, link, pager, section, status, table, when } from "./widgets.js";

const FINDINGS = 100;
const ACKNOWLEDGMENTS = 100;
const NAMED = 10; // of the files that had its duplicates, as each takes a request

const FAULT_COLUMNS = [
  ["Where", (fault) => (Number.isInteger(fault.byte) ? `byte ${count(fault.byte)}` : "the whole file")],
  ["Code", (fault) => h("code.problem", fault.faultCode), "wide"],
  ["What is wrong", (fault) => withoutByte(fault.faultMessage), "prose"],
];

export async function filePage({ parts, query, signal }) {
  const at = ["executions", parts[1]];
  const file = await get(at, {}, signal);
  const running = file.status === "IN_PROGRESS";
  const stopped = file.status === "STOPPED";
  const name = baseName(file.source.name);
  const sections = await Promise.all([
    stopped && h("div.card", empty("Stopped before it ended", h("p", "Run the same command again to go on."))),
    withheldLinks(file),
    file.faultCount > 0 && faults(at, file, signal),
    deliveries(at, file, signal),
    webhooks(at, file, signal),
    file.warningCount > 0 && warnings(at, file.warningCount, signal),
    file.duplicateOf?.length > 0 && duplicates(file, signal),
    !running && file.job === "fragment" && acknowledgments(at, signal),
    running
      ? h("div.card", empty("Still running", h("p", "Results appear once the run is sealed.")))
      : (!stopped || file.records) && results(at, file, { parts: parts.slice(0, 2), query, signal }),
  ]);
  const top = heading(name, {
    crumbs: link(["files"], "Files"),
    beside: status(file.status),
    about: name !== file.source.name && file.source.name,
    actions: running
      ? button("Refresh", reload, { id: "refresh" })
      : [file.canRetry && retryButtons(file), downloadButton([...at, "input"], name, "Download source")],
  });
  return { title: name, content: [top, h("div.card", summary(file)), sections] };
}

// JSON Lines fill pieces across transactions, so there is no page for a transaction.
const hasFragments = (file) => file.job === "fragment" && !file.totals?.transactions.inLines;

function summary(file) {
  const x12 = file.job === "fragment";
  const { read, written, filtered, envelope, rejected, duplicate } = file.records ?? {};
  return facts([
    ["Job", file.job],
    ["Size", size(file.sizeBytes)],
    ["Started", when(file.createdAt)],
    ["Duration", duration(file.durationMs)],
    ["Attempt", count(file.attempt)],
    x12 && ["Transactions", total(file.totals?.transactions)],
    [hasFragments(file) ? "Fragments" : "Pieces", total(file.totals?.pieces)],
    file.totals?.rejectedItems > 0 && ["Rejected items", h("span.problem", count(file.totals.rejectedItems))],
    [x12 ? "Segments read" : "Records read", count(read)],
    ["Written", count(written)],
    x12 ? ["Envelope segments", count(envelope)] : ["Filtered", count(filtered)],
    [x12 ? "Segments rejected" : "Rejected", count(rejected)],
    duplicate > 0 && [x12 ? "Segments duplicate" : "Duplicate", count(duplicate)],
    ["Execution id", h("code", file.executionId)],
  ]);
}

const total = (of) =>
  of && [
    count(of.announced + (of.inLines ?? 0)),
    of.heldBack > 0 && h("span.problem", ` + ${count(of.heldBack)} held back`),
    of.duplicate > 0 && h("span.muted", ` + ${count(of.duplicate)} duplicate`),
  ];

async function duplicates(file, signal) {
  const named = async (id, place) => {
    const other = place < NAMED && (await get(["executions", id], {}, signal).catch(() => null));
    return link(["files", id], other ? other.source.name : id);
  };
  const [columns, links] = [[["Went out with", (each) => each, "name"]], await Promise.all(file.duplicateOf.map(named))];
  const note = "What had gone out before was not sent again";
  return section("Duplicates", note, table("Duplicates", columns, links));
}

async function acknowledgments(at, signal) {
  const { items, next } = await list([...at, "acknowledgments"], {}, ACKNOWLEDGMENTS, signal);
  const download = (each) =>
    downloadButton([...at, "acknowledgments", each.acknowledgmentIndex, "output"], baseName(each.name));
  const columns = [
    ["Acknowledgment", (each) => link(["files", at[1], "acknowledgments", each.acknowledgmentIndex], each.name), "name"],
    ["Size", (each) => size(each.artifacts[0].sizeBytes), "figure"],
    ["File", download, "figure"],
  ];
  const note = next && `The first ${count(items.length)}`;
  return items.length > 0 && section("Acknowledgments", note, table("Acknowledgments", columns, items));
}

async function faults(at, file, signal) {
  const { items } = await list([...at, "faults"], {}, FINDINGS, signal);
  const rest = file.job === "fragment" && file.records ? ". Not sent has every transaction" : "";
  const note = items.length < file.faultCount && `The first ${count(items.length)} of ${count(file.faultCount)}${rest}`;
  return section("Faults", note, table("Faults", FAULT_COLUMNS, items));
}

async function results(at, file, { parts, query, signal }) {
  const x12 = hasFragments(file);
  const title = x12 ? "Transactions" : "Pieces";
  const kind = title.toLowerCase();
  const sought = { key: query.key, transactionControlNumber: query.control };
  const { items, next } = await list([...at, kind], { pageToken: query.page, ...sought }, 25, signal);
  const search = x12
    ? file.transactionCount > 25 && transactionSearch(parts, query.control)
    : file.pieceCount > 0 && pieceSearch(parts, file, query.key);
  if (query.control && !items.length && !next) {
    const how = "One that was held back or duplicate is under Not sent.";
    return section(title, null, search, empty("No transaction has this number", h("p", how)));
  }
  if (query.key && !items.length) {
    const how = "Give a whole key. Join the parts of a key of several columns with _.";
    return section(title, null, search, empty("No piece has this key", h("p", how)));
  }
  const pages = !query.key && !query.control && Math.ceil((x12 ? file.transactionCount : file.pieceCount) / 25);
  const rows = x12 ? transactionTable(items, { files: false }) : pieceTable(parts, items);
  const nothing = query.page
    ? empty(`No more ${kind}`)
    : empty(`No ${kind}`, file.faultCount > 0 && h("p", "Mend the faults above, and send the file again."));
  return section(title, null, search, items.length ? rows : nothing, pager(parts, query, next, pages));
}

function pieceTable(parts, pieces) {
  const open = (piece) => link([...parts, "pieces", piece.pieceIndex], piece.name);
  const columns = [
    ["Piece", open, "name"],
    pieces.some((piece) => piece.key) && ["Key", (piece) => keyOf(piece) ?? NONE, "text"],
    ["Index", (piece) => piece.pieceIndex, "figure"],
    ["Records", (piece) => count(piece.recordCount), "figure"],
    ["Size", (piece) => size(piece.artifacts[0].sizeBytes), "figure"],
  ];
  return table("Pieces", columns.filter(Boolean), pieces);
}
