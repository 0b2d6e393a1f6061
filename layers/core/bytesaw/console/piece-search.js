// Finding one of a file's pieces, by its key or its index.

import { go, href } from "./address.js";
import { h } from "./dom.js";

/** A key of several columns is written as the search takes it. */
export const keyOf = (piece) => (Array.isArray(piece.key) ? piece.key.join("_") : piece.key);

export function pieceSearch(parts, file, key) {
  const last = file.pieceCount - 1;
  const keyInput = h("input", { id: "piece-key", type: "search", value: key, autocomplete: "off" });
  const range = { min: 0, max: last, placeholder: `0–${last}` };
  const indexInput = h("input", { id: "piece-index", type: "number", required: true, ...range });
  function form(label, input, action, target) {
    function onsubmit(event) {
      event.preventDefault();
      go(target());
    }
    return h("form", { onsubmit }, h("label", label, input), h("button.button", { id: `${input.id}-go` }, action));
  }
  return h(
    "div.filters",
    { role: "search" },
    file.job === "partition" && form("Key", keyInput, "Find", () => href(parts, { key: keyInput.value.trim() })),
    form("Index", indexInput, "Open", () => href([...parts, "pieces", indexInput.valueAsNumber])),
    key && h("a.button", { href: href(parts) }, "Clear"),
  );
}
