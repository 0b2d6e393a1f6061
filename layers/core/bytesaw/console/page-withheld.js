// What a file did not send: transactions that were held back or duplicate, rejected items and rejected rows.

import { go, href } from "./address.js";
import { get, list } from "./api.js";
import { h } from "./dom.js";
import { NONE, baseName, count, plural, withoutByte } from "./format.js";
import { placeIn } from "./page-location.js";
import { viewer } from "./viewer.js";
import { warningTable } from "./warnings.js";
import { downloadButton, empty, heading, link, pager, section, table, tabs } from "./widgets.js";

const ROWS = 25;
const KINDS = { heldBack: ["bad", "Held back"], duplicate: ["plain", "Duplicate"], fault: ["bad", "Fault"] };

/** The lists that a file has anything in, each as `[name, label, address]`. */
function listsOf({ executionId, job, totals, records, faultCount }) {
  const to = (page, query) => href(["files", executionId, page], query);
  const { heldBack, duplicate } = totals?.transactions ?? {};
  const hasFaults = job !== "fragment" && faultCount > 0 && records;
  const withheld = hasFaults ? "Faults" : duplicate > 0 ? "Held back or duplicate" : "Held back";
  const hasStraySegments = job === "fragment" && records?.rejected > 0 && !heldBack; // they count as no item
  return [
    (heldBack > 0 || hasFaults) && ["withheld", withheld, to("withheld")],
    duplicate > 0 && ["duplicate", "Duplicate transactions", to("withheld", { kind: "duplicate" })],
    (totals?.rejectedItems > 0 || hasStraySegments) && ["rejected", "Rejected items", to("rejected")],
    job === "partition" && records?.rejected > 0 && !faultCount && ["rejected", "Rejected rows", to("rejected")],
  ].filter(Boolean);
}

/** For a file's page. */
export function withheldLinks(file) {
  const links = listsOf(file).map(([, label, target]) => h("a.button", { href: target }, label));
  return links.length > 0 && h("section.card", h("div.bar", h("h2", "Not sent"), h("div.actions", links)));
}

export async function withheldPage({ parts, query, signal }) {
  const at = ["executions", parts[1]];
  const file = await get(at, {}, signal);
  const name = baseName(file.source.name);
  const view = parts[2] === "withheld" ? transactions : file.job === "fragment" ? items : rows;
  return {
    title: `Not sent from ${name}`,
    content: [
      heading("Not sent", { crumbs: [link(["files"], "Files"), link(parts.slice(0, 2), name)] }),
      tabs("What was not sent", query.kind === "duplicate" ? "duplicate" : parts[2], listsOf(file)),
      await view(at, { parts, query, signal }),
    ],
  };
}

async function searchable(label, from, columns, placeholder, { parts, query, signal }) {
  const { page, ...filters } = query;
  const { items, next } = await list(from, { ...filters, pageToken: page }, ROWS, signal);
  const input = h("input", { id: "search", value: query.search, placeholder, autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    go(href(parts, { ...filters, search: input.value.trim() }));
  }
  const submit = h("button.button.primary", { id: "search-go" }, "Search");
  const form = h("form.filters", { role: "search", onsubmit }, h("label", "Search", input), submit);
  const nothing = next
    ? empty("No match so far", h("p", "Choose Next to search further into the file."))
    : empty(query.search ? "Nothing matches" : "Nothing is listed here");
  return h("div.card", form, items.length ? table(label, columns, items) : nothing, pager(parts, query, next));
}

const nameOf = ({ set, controlNumber }) => [set, controlNumber].filter(Boolean).join(" · ") || NONE;

const reason = (code, message) => h("div", h("code.problem", code), " ", message);

function why({ kind, faults, duplicateOf, unlistedFaultCount }) {
  if (kind === "duplicate") return ["It went out with ", link(["files", duplicateOf], "the file that had it first"), "."];
  if (unlistedFaultCount) return `This part of the file has ${plural(unlistedFaultCount, "more fault")}.`;
  if (!faults.length) return "The version that ran this file did not record which fault held it back.";
  return faults.map((fault) => reason(fault.faultCode, withoutByte(fault.faultMessage)));
}

function transactions(at, request) {
  const columns = [
    ["Transaction", nameOf],
    ["What", ({ kind }) => h(`span.badge.${KINDS[kind][0]}`, KINDS[kind][1])],
    ["Byte", (row) => count(row.byte), "figure.wide"],
    ["Why", why, "prose"],
  ];
  return searchable("Not sent", [...at, "withheld"], columns, "Control number, set or reason", request);
}

function items(at, request) {
  function error({ code, message, position }, { transactionId }) {
    const segment = `segment ${count(position)}`;
    const place = transactionId ? h("a", { href: placeIn(transactionId, { view: "x12", position }) }, segment) : segment;
    return reason(code, [message, ", at ", place]);
  }
  const text = (item) =>
    h(
      "details",
      { onclick: (event) => event.stopPropagation() }, // or the row would follow its link
      h("summary", "Its X12"),
      h("pre", item.x12),
      item.truncated && h("p.muted", "This is cut short. The download has all of it."),
      downloadButton([...at, "rejects", item.rejectsId, "output"], baseName(item.name), `Download ${baseName(item.name)}`),
    );
  const columns = [
    ["Item", (item) => item.itemId ?? NONE, "name"],
    ["Transaction", (item) => (item.transactionId ? link(["transactions", item.transactionId], nameOf(item)) : nameOf(item))],
    ["Fragment", (item) => item.fragmentIndex, "figure.wide"],
    ["Why", (item) => [item.errors.map((each) => error(each, item)), text(item)], "prose"],
  ];
  return searchable("Rejected items", [...at, "rejected-items"], columns, "Item id, control number or reason", request);
}

async function rows(at, request) {
  const { signal } = request;
  const [file] = (await list([...at, "rejects"], {}, 1, signal)).items;
  if (!file) return h("div.card", empty("This file has no rejected rows"));
  const columns = [
    ["Where", (row) => (row.line ? `line ${row.line}` : `record ${row.record}`)],
    ["Key", (row) => row.key ?? NONE, "name"],
    ["Byte", (row) => count(row.byte), "figure.wide"],
    ["Why", ({ code, message }) => (code === "REJECTED_KEY" ? h("span.muted", message) : reason(code, message)), "prose"],
  ];
  const parts = [...at, "rejects", file.rejectsId, "output"];
  return [
    await searchable("Rejected rows", [...at, "rejected-rows"], columns, "Key, line or reason", request),
    section("Reasons", "Bytes are those of the source", warningTable("Reasons", file.reasons)),
    viewer({ title: file.name, parts, artifact: file.artifacts[0], fileName: baseName(file.name), signal }),
  ];
}
