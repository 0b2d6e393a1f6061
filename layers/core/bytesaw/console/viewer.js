// Shows a document, a page of lines at a time.

import { documentText, list } from "./api.js";
import { announce, fill, h } from "./dom.js";
import { count, plural, size } from "./format.js";
import { jsonLayout, pageOf, paginate, textLayout, x12Layout } from "./lines.js";
import { button, copyButton, downloadButton, empty, failure, loading, pager } from "./widgets.js";

const WHOLE_BYTES = 32_000_000;
const PREVIEW_BYTES = 2_000_000;
const PAGE_LINES = 500;
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f]/g; // as in packed fields. Each keeps its column.

/** The document that the API has at `parts`, which loads once the page is up. For `pointer`, see pointers.js. */
export function viewer({ title, parts, artifact, fileName, pointer, signal }) {
  const limit = artifact.sizeBytes > WHOLE_BYTES ? PREVIEW_BYTES : null;
  const [body, copy] = [h("div"), h("span")];
  async function load() {
    fill(body, loading());
    try {
      const text = await documentText(parts, limit, signal);
      const note = limit && `This is the first ${size(limit)} of ${size(artifact.sizeBytes)}. Download it for the rest.`;
      fill(body, note && h("p.note", note), paged(title, layoutFor(artifact.artifactType, text), pointer));
      if (!limit) fill(copy, copyButton(() => text, `Copy ${title}`));
    } catch (error) {
      if (!signal.aborted) fill(body, failure(error, load));
    }
  }
  load();
  const actions = h("div.actions", copy, downloadButton(parts, fileName));
  return h("section.card", h("div.bar", h("h2", title), h("span.muted", size(artifact.sizeBytes)), actions), body);
}

/** The piece of a split that the API has at `at`, a record a line. `parts` and `query` are the page's address. */
export async function records({ title, at, artifact, fileName, parts, query, signal }) {
  let body;
  try {
    const { items, next } = await list([...at, "records"], { pageToken: query.page }, PAGE_LINES, signal);
    const line = ({ text, omittedCharacters: hidden, number }) =>
      row({ indent: 0, tokens: [[null, text.replace(CONTROLS, "·")]], hidden }, number);
    const code = h("div.code", { tabindex: 0, role: "region", "aria-label": title }, items.map(line));
    body = [code, pager(parts, query, next)];
  } catch (error) {
    body = failure(error);
  }
  const actions = h("div.actions", downloadButton([...at, "output"], fileName));
  return h("section.card", h("div.bar", h("h2", title), h("span.muted", size(artifact.sizeBytes)), actions), body);
}

/** What the API said of something. */
export function metadata(title, detail) {
  const text = JSON.stringify(detail);
  const actions = h("div.actions", copyButton(() => text, `Copy ${title}`));
  return h("section.card", h("div.bar", h("h2", title), actions), paged(title, jsonLayout(text)));
}

function layoutFor(mediaType, text) {
  if (mediaType.includes("json")) return jsonLayout(text);
  return mediaType.includes("x12") ? x12Layout(text) : textLayout(text);
}

function paged(title, layout, pointer) {
  const { starts, lines } = paginate(layout, PAGE_LINES);
  if (!lines) return empty("This document is empty");
  let page = 0;
  const code = h("div.code", { tabindex: 0, role: "region", "aria-label": title });
  const where = h("span.muted");
  const number = h("input", { type: "number", min: 1, max: starts.length, required: true });
  const previous = button("Previous", () => turn(page - 1), { "aria-label": "Previous lines" });
  const next = button("Next", () => turn(page + 1), { "aria-label": "Next lines" });

  function show() {
    const first = page * PAGE_LINES + 1;
    fill(code, [...pageOf(layout, starts[page], PAGE_LINES)].map((line, n) => row(line, first + n)));
    code.scrollTo(0, 0);
    where.textContent = `Lines ${count(first)}–${count(Math.min(lines, first + PAGE_LINES - 1))} of ${count(lines)}`;
    number.value = page + 1;
    previous.ariaDisabled = page === 0;
    next.ariaDisabled = page === starts.length - 1;
  }
  function turn(to) {
    page = Math.min(Math.max(to, 0), starts.length - 1);
    show();
    announce(where.textContent);
  }
  function onsubmit(event) {
    event.preventDefault();
    turn(number.valueAsNumber - 1);
  }
  function showLine(line) {
    if (line > lines) return null;
    page = Math.floor((line - 1) / PAGE_LINES);
    show();
    return code.children[(line - 1) % PAGE_LINES];
  }
  show();
  const note = pointer?.(layout, showLine);
  const jump = h("label.inline", "Page", number, `of ${count(starts.length)}`);
  return [note, code, h("div.bar.foot", where, starts.length > 1 && h("form.actions", { onsubmit }, jump, previous, next))];
}

function row({ indent, tokens, hidden }, number) {
  const spans = tokens.map(([kind, text]) => (kind ? h(`span.${kind}`, text) : text));
  const cut = hidden > 0 && h("em", ` … and ${plural(hidden, "more character")}, which the download has`);
  return h("div", { "data-line": number }, "  ".repeat(indent), spans, cut);
}
