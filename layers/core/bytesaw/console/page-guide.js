// A guide's tree, beside the settings that fragment on the chosen loop.

import { href } from "./address.js";
import { get } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { baseName } from "./format.js";
import { command, settings } from "./recipes.js";
import { isSameLoop, tree } from "./tree.js";
import { button, copyButton, empty, heading, link } from "./widgets.js";

const BATCH = { value: 800, min: 1, max: 50_000 };

const flattened = (nodes) => nodes.flatMap((node) => [node, ...flattened(node.children ?? [])]);

export async function guidePage({ parts, query, signal }) {
  const transaction = query.transaction && (await get(["transactions", query.transaction], {}, signal));
  const used = transaction && {
    executionId: transaction.fileExecutionId,
    release: transaction.x12.metadata.functionalGroup.release,
  };
  const guide = await get(parts.slice(0, 2), used || {}, signal);
  const nodes = flattened(guide.areas.flatMap((area) => area.entries));
  const usual = nodes.find((node) => node.isDefault);
  let chosen = query.loop && nodes.find((node) => node.loopName === query.loop);

  const [outline, panel, snippets] = [h("div.outline"), h("div"), h("div.stack")];
  const segments = h("input", { type: "checkbox", checked: nodes.length < 150, onchange: showTree });
  const batch = h("input", { type: "number", required: true, oninput: showSnippets, ...BATCH });
  const known = transaction && baseName(transaction.source.name);
  const file = h("input", { value: known, placeholder: "Any file", autocomplete: "off", oninput: showSnippets });

  function showTree() {
    fill(outline, tree(guide.areas, { segments: segments.checked, chosen, onchoose }));
  }
  function onchoose(node) {
    chosen = node;
    history.replaceState(null, "", href(parts, { ...query, loop: node.loopName }));
    showPanel();
    announce(panel.querySelector("h2").textContent);
  }
  function chooseDefault() {
    onchoose(usual);
    showTree();
    const item = outline.querySelector("[aria-selected=true]");
    item.focus({ preventScroll: true });
    item.firstChild.scrollIntoView({ block: "nearest" });
  }
  function showPanel() {
    if (!chosen) {
      const shortcut = usual && button("Choose the default loop", chooseDefault);
      return fill(panel, empty("Choose a loop", h("p", "You get the settings that fragment on it."), shortcut));
    }
    if (!chosen.loopName) {
      const why = chosen.repeats ? "Choose one that is highlighted." : "It does not repeat. Choose one that does.";
      return fill(panel, empty("This loop cannot be fragmented", h("p", why)));
    }
    showSnippets();
    const places = nodes.filter((node) => isSameLoop(node, chosen)).length;
    const where = places > 1 && `, from any of the ${places} places that it has in the guide`;
    const about = h("p.muted", "Each fragment holds a batch of ", h("code", chosen.key), where, ".");
    const fields = [h("label", "Batch size", batch), h("label", "Your file's name", file)];
    const body = h("div.stack.padded", about, fields, snippets);
    return fill(panel, h("div.bar", h("h2", `Fragment on ${chosen.loopName}`)), body);
  }
  function showSnippets() {
    if (!batch.validity.valid) return fill(snippets, h("p.problem", "A batch size is a whole number from 1 to 50,000."));
    const cut = [guide, chosen.loopName, batch.valueAsNumber, file.value.trim()];
    return fill(
      snippets,
      snippet("bytesaw.yaml", settings(...cut, transaction)),
      snippet("Command", command(...cut)),
      !guide.builtIn && h("p.muted", "Put the path of your guide in place of guide.yaml."),
    );
  }
  showTree();
  showPanel();

  const title = guide.name ? `${guide.transactionSet} ${guide.name}` : guide.id;
  const bar = h("div.bar", h("h2", "Structure"), h("div.actions", h("label.inline", segments, "Show segments")));
  const about = `${guide.id} · ${guide.builtIn ? "built in" : "your own"}`;
  return {
    title,
    content: [
      heading(title, { crumbs: link(["guides"], "Guides"), about }),
      h("div.guide", h("section.card", bar, outline), h("aside.card", { "aria-label": "Settings" }, panel)),
    ],
  };
}

function snippet(title, text) {
  const bar = h("figcaption.bar", title, h("div.actions", copyButton(() => text, `Copy ${title}`)));
  // A line would otherwise break between an option's two hyphens.
  const parts = text.split(/(--[\w-]+ \S+)/).map((part, n) => (n % 2 ? h("span.option", part) : part));
  return h("figure.card", { "aria-label": title }, bar, h("pre", parts));
}
