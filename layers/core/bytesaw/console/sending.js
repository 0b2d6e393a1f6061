// What a file sends to others and still owes them, and the way to try again.

import { go, href } from "./address.js";
import { get, list, post } from "./api.js";
import { fill, h } from "./dom.js";
import { NONE, count, plural } from "./format.js";
import { button, failure, section, status, table, when } from "./widgets.js";

const SHOWN = 25;
const MOST_COUNTED = 1000; // of a file's failed webhooks, by the API

export const webhookCount = (number) => `${count(number)}${number < MOST_COUNTED ? "" : " or more"}`;

function owed({ owedCount, owedNames }) {
  if (!owedCount) return NONE;
  if (!owedNames.length) return `Up to ${plural(owedCount, "file")}`;
  return `${plural(owedCount, "file")}: ${owedNames.join(", ")}${owedCount > owedNames.length ? ", …" : ""}`;
}

const DELIVERY_COLUMNS = [
  ["To", (each) => each.url, "name"],
  ["Takes", (each) => each.takes, "wide"],
  ["Status", (each) => status(each.status)],
  ["Not delivered", owed, "prose"],
];

const WEBHOOK_COLUMNS = [
  ["Webhook", (each) => each.webhook, "name"],
  ["Event", (each) => h("code", each.eventType)],
  ["Why it failed", (each) => each.reason, "prose"],
  ["Attempts", (each) => count(each.attempts), "figure"],
  ["Failed", (each) => when(each.failedAt), "muted"],
];

const advice = (...words) => h("div.bar.foot", h("span", words));

/** If this fails, the rest of the file's page is still worth showing. */
export async function deliveries(at, file, signal) {
  try {
    const { items } = await list([...at, "deliveries"], {}, SHOWN, signal);
    const owes = items.some((each) => each.status === "OWED") && file.status !== "IN_PROGRESS";
    const way = file.canRetry ? "Retry sends what is owed." : ["To send what is owed: ", h("code", retryCommand(file))];
    const rows = table("Deliveries", DELIVERY_COLUMNS, items);
    return items.length > 0 && section("Deliveries", null, rows, owes && advice(way));
  } catch (error) {
    if (signal.aborted) throw error;
    return section("Deliveries", null, failure(error));
  }
}

const retryCommand = (file) =>
  file.startedBy === "stack" ? `bytesaw retry ${file.executionId} --stack NAME` : "bytesaw deliver DEST";

export async function webhooks(at, file, signal) {
  const inStack = file.startedBy === "stack";
  const unsent =
    file.eventsUnsent && advice("The command stopped before it had sent this file's events. Run it again.");
  if (!file.failedWebhookCount) return inStack ? errorQueue(signal) : unsent && section("Events", null, unsent);
  const { items, next } = await list([...at, "webhooks"], {}, SHOWN, signal);
  const note = `${next ? `The first ${count(items.length)} of ` : ""}${webhookCount(file.failedWebhookCount)} still owed`;
  const queue = inStack && (await get(["webhooks"], {}, signal).catch(() => null));
  const where = inStack ? "--stack NAME" : "DEST --config SETTINGS";
  const way = queue?.canReplay
    ? h("div.bar.foot", replayControls("This sends the failed webhooks of all of this stack's files."))
    : advice("To send them again: ", h("code", `bytesaw webhooks replay ${where}`));
  return section("Failed webhooks", note, table("Failed webhooks", WEBHOOK_COLUMNS, items), way, unsent);
}

/** The failed webhooks of all of a stack's files. */
export async function errorQueue(signal) {
  const found = await get(["webhooks"], {}, signal).catch((error) => ({ error }));
  if (found.error) return section("Failed webhooks", null, failure(found.error));
  if (!found.canReplay || !found.failedCount) return null;
  const note = h("span.problem", `About ${count(found.failedCount)} still owed, across all of this stack's files`);
  const controls = replayControls("To see why: ", h("code", "bytesaw webhooks list --stack NAME"));
  return section("Failed webhooks", note, h("div.bar", controls));
}

function replayControls(...words) {
  const state = h("span", { role: "status" }, words);
  async function replay() {
    fill(state, "Replaying…");
    try {
      const { replayedCount } = await post(["webhooks", "replay"], {});
      fill(state, `${plural(replayedCount, "webhook")} queued again. Any that fail will come back here.`);
    } catch (error) {
      fill(state, h("span.problem", error.message));
    }
  }
  return [button("Replay all", replay), state];
}

export function retryButtons({ executionId }) {
  const problem = h("span.problem", { role: "alert" });
  const retry = (currentSettings) => async () => {
    fill(problem);
    try {
      const answer = await post(["executions", "retry"], { executionId, currentSettings });
      go(href(["files", answer.executionId]));
    } catch (error) {
      fill(problem, error.message);
    }
  };
  return [problem, button("Retry", retry(false)), button("Retry with current settings", retry(true))];
}
