// A guide's tree, with the keys of an ARIA tree: arrows, Home, End, and Enter or Space to choose.

import { h } from "./dom.js";

const ITEM = "[role=treeitem]";

/** One loop may stand in several places, as a claim does under a subscriber and under a patient. */
export const isSameLoop = (node, other) => node === other || Boolean(node.loopName && node.loopName === other?.loopName);

export function tree(areas, { segments, chosen, onchoose }) {
  const nodes = new Map();
  const named = new Set();
  const wanted = (node) => segments || node.kind !== "segment";

  function item(node) {
    const children = (node.children ?? []).filter(wanted);
    const again = node.loopName && named.has(node.loopName);
    named.add(node.loopName);
    const element = h(
      `li.${node.kind}`,
      {
        role: "treeitem",
        tabindex: -1,
        "aria-label": node.key,
        "aria-expanded": children.length > 0 && "true",
        "aria-selected": node.kind === "loop" && String(isSameLoop(node, chosen)),
      },
      row(node, again),
      children.length > 0 && h("ul", { role: "group" }, children.map(item)),
    );
    nodes.set(element, node);
    return element;
  }
  function focus(element) {
    if (!element) return;
    root.querySelector("[tabindex='0']").tabIndex = -1;
    element.tabIndex = 0;
    element.focus({ preventScroll: true });
    element.firstChild.scrollIntoView({ block: "nearest" });
  }
  function toggle(element) {
    if (element.ariaExpanded) element.ariaExpanded = element.ariaExpanded === "false";
  }
  function choose(element) {
    if (!element.ariaSelected) return toggle(element);
    for (const [each, node] of nodes) if (each.ariaSelected) each.ariaSelected = isSameLoop(node, nodes.get(element));
    onchoose(nodes.get(element));
  }
  function onclick({ target }) {
    const element = target.closest(".row")?.parentElement;
    if (!element) return;
    focus(element);
    (target.matches(".twist") ? toggle : choose)(element);
  }
  function onkeydown(event) {
    const element = event.target;
    const visible = [...root.querySelectorAll(ITEM)].filter((each) => each.offsetParent);
    const at = visible.indexOf(element);
    const open = element.ariaExpanded === "true";
    const action = {
      ArrowDown: () => focus(visible[at + 1]),
      ArrowUp: () => focus(visible[at - 1]),
      ArrowRight: () => (open ? focus(visible[at + 1]) : toggle(element)),
      ArrowLeft: () => (open ? toggle(element) : focus(element.parentElement.closest(ITEM))),
      Home: () => focus(visible[0]),
      End: () => focus(visible.at(-1)),
      Enter: () => choose(element),
      " ": () => choose(element),
    }[event.key];
    if (!action || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  const items = areas.map(({ key, entries }) => item({ kind: "area", key, children: entries }));
  const root = h("ul.tree", { role: "tree", "aria-label": "Loops and segments", onclick, onkeydown }, items);
  root.ariaMultiSelectable = true;
  (root.querySelector("[aria-selected=true]") ?? items[0]).tabIndex = 0;
  return root;
}

function row(node, again) {
  return h(
    node.loopName ? "div.row.cuttable" : "div.row",
    h("span.twist", { "aria-hidden": "true" }),
    node.id && h("span.id", node.id),
    h("span.label", node.key),
    node.required && h("span.muted.wide", "required"),
    node.repeats && h("span.muted", "repeats"),
    again && h("span.badge.plain", "As above"),
    node.isDefault && !again && h("span.badge.good", "Default"),
  );
}
