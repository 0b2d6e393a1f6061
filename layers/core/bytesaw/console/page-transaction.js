// One transaction: its fragments, its own JSON, its X12 and its metadata.

import { go, href } from "./address.js";
import { ApiError, get, list } from "./api.js";
import { h } from "./dom.js";
import { baseName, count, plural, size } from "./format.js";
import { nameOf } from "./page-transactions.js";
import { atSegment, atUnmapped } from "./pointers.js";
import { metadata, viewer } from "./viewer.js";
import { warnings } from "./warnings.js";
import { empty, facts, heading, link, step, tabs, when } from "./widgets.js";

const LISTED = 10;

export async function transactionPage({ parts: [, id, asked, index = "0"], query, signal }) {
  const at = ["transactions", id];
  const transaction = await get(at, {}, signal);
  const total = transaction.fragments?.fragmentCount ?? 0;
  const tab = asked ?? (total ? "fragments" : "output");
  const name = nameOf(transaction);
  const stem = name.replace(" · ", "-");

  function own(title, extension, pointer) {
    const artifact = transaction.artifacts.find((each) => each.usage === tab);
    return viewer({ title, parts: [...at, tab], artifact, fileName: `${stem}.${extension}`, pointer, signal });
  }
  const unmapped = atUnmapped(query.segment);
  const views = new Map([
    ["fragments", () => fragments(at, index, total, { stem, query, pointer: unmapped, signal })],
    ["output", () => own(total ? "The transaction without its fragments" : "The whole transaction", "json", unmapped)],
    ["input", () => own("The transaction as it was sent", "edi", atSegment(Number(query.segment)))],
    ["metadata", () => metadata("Transaction metadata", transaction)],
  ]);
  if (!views.has(tab)) throw new ApiError("A transaction has no such page.", 404);

  const crumbs = [link(["files"], "Files"), link(["files", transaction.fileExecutionId], baseName(transaction.source.name))];
  return {
    title: tab === "fragments" ? `Fragment ${index} of ${name}` : name,
    content: [
      heading(name, { crumbs, beside: transaction.mode === "test" && h("span.badge.plain", "Test data") }),
      h("div.card", summary(transaction)),
      transaction.warningCount > 0 && (await warnings(at, transaction.warningCount, signal)),
      tabs("Views of the transaction", tab, [
        total > 0 && ["fragments", "Fragments", href([...at, "fragments"]), total],
        ["output", "JSON", href([...at, "output"])],
        ["input", "X12", href([...at, "input"])],
        ["metadata", "Metadata", href([...at, "metadata"])],
      ]),
      await views.get(tab)(),
    ],
  };
}

function summary({ transactionId, fileExecutionId, processedAt, partnership, fragments, x12, rejectedItemCount }) {
  const { sender, receiver, interchange, functionalGroup } = x12.metadata;
  const { guideId } = x12.transactionSetting;
  const { partnershipId } = partnership;
  return facts([
    ["Sender", `${sender.isa.qualifier} / ${sender.isa.id}`],
    ["Receiver", `${receiver.isa.qualifier} / ${receiver.isa.id}`],
    ["Partnership", link(["transactions"], partnershipId, { partner: partnershipId })],
    ["Interchange / group", `${interchange.controlNumber} / ${functionalGroup.controlNumber}`],
    ["Release", functionalGroup.release],
    ["Guide", guideId ? link(["guides", guideId], guideId, { transaction: transactionId }) : "None"],
    ["Processed", when(processedAt)],
    fragments && ["Batch size", count(fragments.batchSize)],
    fragments && ["Cut on", h("code", fragments.itemKeyName ?? fragments.keyName)],
    rejectedItemCount > 0 && ["Rejected items", link(["files", fileExecutionId, "rejected"], count(rejectedItemCount), { transactionId })],
    ["Transaction id", h("code", transactionId)],
  ]);
}

async function fragments(at, asked, total, { stem, query, pointer, signal }) {
  const index = Number(asked);
  if (!/^\d+$/.test(asked) || index >= total) {
    throw new ApiError(`The transaction has no fragment ${asked}. It has ${count(total)}, numbered from 0.`, 404);
  }
  const from = index - (index % LISTED);
  const { items } = await list([...at, "fragments"], { from }, Math.min(LISTED, total - from), signal);
  const fragment = items.find((each) => each.fragmentIndex === index);
  const parts = [...at, "fragments", index];
  const view = query.view === "metadata" ? "metadata" : null;
  const to = (n) => href([...at, "fragments", n], { view });

  const entry = ({ fragmentIndex: n, artifacts, warningCount, rejectedItemCount }) =>
    h(
      "li",
      h(
        "a",
        { id: `fragment-${n}`, href: to(n), "aria-current": n === index && "true" },
        `Fragment ${n} `,
        h("span.muted", size(artifacts[0].sizeBytes)),
        warningCount > 0 && h("span.caution", ` ${plural(warningCount, "warning")}`),
        rejectedItemCount > 0 && h("span.problem", ` ${count(rejectedItemCount)} rejected`),
      ),
    );
  const picker = h(
    "nav.card.picker",
    { "aria-label": "Fragments" },
    total > LISTED && jump(total, to),
    h("ul", items.map(entry)),
    total > LISTED && steps(from, total, to),
  );
  const title = `Fragment ${index}`;
  if (!fragment) {
    return h("div.beside", picker, h("div.card", empty(`${title} was not sent`, h("p", "All its items were rejected."))));
  }
  const fileName = `${stem}-${index}.json`;
  const shown = view
    ? metadata(`${title} metadata`, fragment)
    : viewer({ title, parts: [...parts, "output"], artifact: fragment.artifacts[0], fileName, pointer, signal });
  const other = href(parts, { view: view ? null : "metadata" });
  shown.querySelector(".actions").prepend(step("fragment-view", view ? "Show JSON" : "Show metadata", other));
  return h("div.beside", picker, shown);
}

function jump(total, to) {
  const range = { min: 0, max: total - 1, placeholder: `0–${total - 1}` };
  const input = h("input", { id: "jump", type: "number", required: true, "aria-label": "Go to fragment", ...range });
  function onsubmit(event) {
    event.preventDefault();
    go(to(input.valueAsNumber));
  }
  return h("form.bar", { onsubmit }, input, h("button.button", { id: "jump-go" }, "Go"));
}

function steps(from, total, to) {
  const [before, after] = [from > 0, from + LISTED < total];
  return h(
    "div.bar.foot",
    step("fragments-first", "«", before && to(0), "First fragment"),
    step("fragments-previous", "‹", before && to(from - LISTED), "Previous fragments"),
    step("fragments-next", "›", after && to(from + LISTED), "Next fragments"),
    step("fragments-last", "»", after && to(total - 1), "Last fragment"),
  );
}
