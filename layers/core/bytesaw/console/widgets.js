// The parts that pages are made of.

import { href, reload } from "./address.js";
import { downloadUrl } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { NONE, count, time } from "./format.js";

const STATUSES = {
  COMPLETED: ["good", "Completed"],
  IN_PROGRESS: ["busy", "In progress"],
  PARTIALLY_COMPLETED: ["warn", "Partly completed"],
  FAILED: ["bad", "Failed"],
  STOPPED: ["bad", "Stopped"],
  DELIVERED: ["good", "Delivered"],
  OWED: ["bad", "Owed"],
  GIVEN_UP: ["warn", "Given up"],
};

export function status(code) {
  const [tone, label] = STATUSES[code] ?? ["plain", code];
  return h(`span.badge.${tone}`, label);
}

export const when = (iso) => (iso ? h("time", { datetime: iso, title: iso }, time(iso)) : NONE);

export const link = (parts, text, query) => h("a", { href: href(parts, query) }, text);

export function heading(title, { crumbs, beside, about, actions } = {}) {
  return h(
    "header.heading",
    crumbs && h("nav.crumbs", { "aria-label": "Breadcrumb" }, crumbs),
    h("div.title", h("h1", { tabindex: -1 }, title), beside, actions && h("div.actions", actions)),
    about && h("p.muted", about),
  );
}

/** Pairs of label and value. A pair that is falsy is left out. */
export function facts(pairs) {
  const rows = pairs.filter(Boolean).map(([label, value]) => h("div", h("dt", label), h("dd", value ?? NONE)));
  return h("dl.facts", rows);
}

export const section = (title, note, ...body) =>
  h("section.card", h("div.bar", h("h2", title), note && h("span.muted", note)), body);

/** A column is `[label, cell, classes]`. A click anywhere on a row follows its first link. */
export function table(label, columns, items) {
  const styled = (tag, classes) => (classes ? `${tag}.${classes}` : tag);
  const head = columns.map(([name, , classes]) => h(styled("th", classes), { scope: "col" }, name));
  const cells = (item) =>
    columns.map(([name, cell, classes]) => h(styled("td", classes), { "data-label": name }, cell(item)));
  const rows = items.map((item) => h("tr", { onclick: followRow }, cells(item)));
  return h("div.scroll", h("table", { "aria-label": label }, h("thead", h("tr", head)), h("tbody", rows)));
}

function followRow(event) {
  if (!event.target.closest("a, button") && getSelection().isCollapsed) event.currentTarget.querySelector("a")?.click();
}

export const empty = (title, ...more) => h("div.empty", h("h2", title), more);

export const loading = () => h("div.empty", { role: "status" }, h("span.spinner"), h("p", "Loading…"));

export function failure(error, retry = reload) {
  const title = error.missing ? "Not found" : "This could not be loaded";
  const way = error.missing ? link(["files"], "Go to Files") : button("Try again", retry);
  return h("div.empty", { role: "alert" }, h("h2", title), h("p", error.message), way);
}

export const button = (label, onclick, more) => h("button.button", { type: "button", onclick, ...more }, label);

/** A link that stays focusable when it leads nowhere, so that paging to the end does not lose the focus. */
export function step(id, label, target, name) {
  const state = target ? { href: target } : { role: "link", tabindex: 0, "aria-disabled": "true" };
  return h("a.button", { id, "aria-label": name, ...state }, label);
}

export function tabs(label, current, entries) {
  const tab = ([name, text, target, number]) =>
    h(
      "a",
      { id: `tab-${name}`, href: target, "aria-current": name === current && "page" },
      text,
      number !== undefined && [" ", h("span.tally", count(number))],
    );
  return h("nav.tabs", { "aria-label": label }, entries.filter(Boolean).map(tab));
}

// The API's tokens only lead forward, so the way back is remembered here.
const earlier = new Map();

/** `pages` is how many there are, if that is known. */
export function pager(parts, query, next, pages) {
  if (!query.page && !next) return null;
  const number = query.page ? Number(query.pageNumber) : 1; // not a number if the address was cut short
  const at = (page, pageNumber) => href(parts, { ...query, page, pageNumber: page && pageNumber });
  const [current, following] = [at(query.page, number), next && at(next, number + 1)];
  if (next) earlier.set(following, current);
  const total = next ? pages : number;
  return h(
    "nav.bar.foot",
    { "aria-label": "Pages" },
    number > 0 && h("span.muted", `Page ${count(number)}`, total > 0 && ` of ${count(total)}`),
    step("page-first", "First", query.page && at(null)),
    step("page-previous", "Previous", earlier.get(current)),
    step("page-next", "Next", following),
  );
}

export function copyButton(text, name) {
  const copy = button("Copy", onclick, { "aria-label": name });
  async function onclick() {
    try {
      await navigator.clipboard.writeText(text());
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Not allowed to copy";
    }
    announce(copy.textContent);
    setTimeout(() => (copy.textContent = "Copy"), 2000);
  }
  return copy;
}

/** Asks for the URL on each click, since a presigned one expires. */
export function downloadButton(parts, name, label = "Download") {
  const problem = h("span.problem", { role: "alert" });
  async function onclick() {
    fill(problem);
    try {
      const url = await downloadUrl(parts);
      const target = url.origin !== location.origin && "_blank"; // `download` binds only the same origin
      h("a", { href: url, download: name, target, rel: "noopener" }).click();
    } catch (error) {
      fill(problem, error.message);
    }
  }
  return [problem, button(label, onclick)];
}
