// Stands in for any page while the API refuses us.

import { reload } from "./address.js";
import { key } from "./api.js";
import { h } from "./dom.js";

export function keyPage() {
  const refused = Boolean(key.get());
  key.forget();
  const input = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "off",
    pattern: "[ -~]+", // what a header can carry
  });
  function onsubmit(event) {
    event.preventDefault();
    key.set(input.value.trim());
    reload();
  }
  const form = h(
    "form.card.key-form",
    { onsubmit },
    h("h1", { tabindex: -1 }, "Enter the API key"),
    h("p.muted", "For bytesaw serve, it is BYTESAW_API_KEY, or follows #key= in the address that was printed."),
    h("p.muted", "For a stack, it is in Secrets Manager. The console keeps it until you close this tab."),
    h("label", "API key", input),
    refused && h("p.problem", { role: "alert" }, "The API refused that key."),
    h("button.button.primary", "Continue"),
  );
  return { title: "API key", content: form };
}
