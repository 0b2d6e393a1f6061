// Warnings, each with the first few places where it arose.

import { href } from "./address.js";
import { list } from "./api.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { placeIn } from "./page-location.js";
import { section, table } from "./widgets.js";

const KINDS = 100;
const KEPT = new Set(["UNMAPPED_SEGMENT", "UNMAPPED_ELEMENT", "INVALID_VALUE"]);

/** Each part of a place links to it, if `to` can give its address. */
function place(location, to) {
  const { byte, transaction, control, fragment, position } = location;
  const linked = (text, view) => (to && transaction ? h("a", { href: to(location, view) }, text) : text);
  const parts = [
    transaction && linked(`transaction ${count(transaction)}${control ? ` (${control})` : ""}`),
    fragment !== undefined && linked(`fragment ${fragment}`, "json"),
    position && linked(`segment ${count(position)}`, "x12"),
    `byte ${count(byte)}`,
  ];
  return joined(parts.filter(Boolean), ", ");
}

const joined = (parts, between) => parts.map((part, n) => [n > 0 && between, part]);

function places(warning, to) {
  const known = warning.locations ?? warning.bytes.map((byte) => ({ byte }));
  const listed = known.map((location) => place(location, to));
  return [warning.count > known.length ? "First at " : "At ", joined(listed, " · ")];
}

export function warningTable(label, items, to) {
  const kept = (warning) => KEPT.has(warning.code) && h("span.muted", ". In JSON it is kept under ", h("code", "x-unmapped"), ".");
  const columns = [
    ["Times", (warning) => count(warning.count), "figure"],
    ["Code", (warning) => h("code.caution", warning.code), "wide"],
    ["What was noticed", (warning) => [warning.message, kept(warning), h("div.muted", places(warning, to))], "prose"],
  ];
  return table(label, columns, items);
}

/** Of a file or a transaction, which has `total` of them. */
export async function warnings(at, total, signal) {
  const { items, next } = await list([...at, "warnings"], {}, KINDS, signal);
  const listed = items.reduce((sum, warning) => sum + warning.count, 0);
  const note = next
    ? `The first ${plural(items.length, "kind")}`
    : listed < total && `${count(listed)} of ${count(total)}. A file keeps the first few places of each kind.`;
  const to = ({ byte, fragment, position }, view) =>
    at[0] === "transactions"
      ? placeIn(at[1], { view, fragment, position })
      : href(["files", at[1], "bytes", byte], { view, fragment, position });
  return section("Warnings", note, items.length > 0 && warningTable("Warnings", items, to));
}
