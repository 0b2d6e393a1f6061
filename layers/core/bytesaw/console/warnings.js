// Warnings, each with the first few places where it arose.

import { list } from "./api.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { section, table } from "./widgets.js";

const KINDS = 100;

const COLUMNS = [
  ["Times", (warning) => count(warning.count), "figure"],
  ["Code", (warning) => h("code.caution", warning.code), "wide"],
  ["What was noticed", (warning) => [warning.message, h("div.muted", places(warning))], "prose"],
];

function place({ byte, transaction, control, fragment, position }) {
  const parts = [
    transaction && `transaction ${count(transaction)}${control ? ` (${control})` : ""}`,
    fragment !== undefined && `fragment ${fragment}`,
    position && `segment ${count(position)}`,
    `byte ${count(byte)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

function places(warning) {
  const known = warning.locations ?? warning.bytes.map((byte) => ({ byte }));
  return `${warning.count > known.length ? "First at" : "At"} ${known.map(place).join(" · ")}`;
}

/** Of a file or a transaction, which has `total` of them. */
export async function warnings(at, total, signal) {
  const { items, next } = await list([...at, "warnings"], {}, KINDS, signal);
  const listed = items.reduce((sum, warning) => sum + warning.count, 0);
  const note = next
    ? `The first ${plural(items.length, "kind")}`
    : listed < total && `${count(listed)} of ${count(total)}. A file keeps the first few places of each kind.`;
  return section("Warnings", note, items.length > 0 && table("Warnings", COLUMNS, items));
}
