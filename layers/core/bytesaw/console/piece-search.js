// Finding one of a file's pieces by its key or its index, or one of its transactions by ST02.

import { go, href } from "./address.js";
import { h } from "./dom.js";

/** A key of several columns is written as the search takes it. */
export const keyOf = (piece) => (Array.isArray(piece.key) ? piece.key.join("_") : piece.key);

function form(label, input, action, target) {
  function onsubmit(event) {
    event.preventDefault();
    go(target());
  }
  return h("form", { onsubmit }, h("label", label, input), h("button.button", { id: `${input.id}-go` }, action));
}

export function transactionSearch(parts, control) {
  const input = h("input", { id: "control", type: "search", value: control, placeholder: "ST02", autocomplete: "off" });
  return h(
    "div.filters",
    { role: "search" },
    form("Control number", input, "Find", () => href(parts, { control: input.value.trim() })),
    control && h("a.button", { href: href(parts) }, "Clear"),
  );
}

export function pieceSearch(parts, file, key) {
  const last = file.pieceCount - 1;
  const keyInput = h("input", { id: "piece-key", type: "search", value: key, autocomplete: "off" });
  const range = { min: 0, max: last, placeholder: `0–${last}` };
  const indexInput = h("input", { id: "piece-index", type: "number", required: true, ...range });
  return h(
    "div.filters",
    { role: "search" },
    file.job === "partition" && form("Key", keyInput, "Find", () => href(parts, { key: keyInput.value.trim() })),
    form("Index", indexInput, "Open", () => href([...parts, "pieces", indexInput.valueAsNumber])),
    key && h("a.button", { href: href(parts) }, "Clear"),
  );
}
