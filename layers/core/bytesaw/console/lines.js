// Lays a document out as lines, from its text. Nothing is parsed into values, so numbers keep every digit.
// A layout takes a place, {at, depth}, and gives the line that starts there and the place after it.

const LINE_CHARACTERS = 5000;
const TOKEN = /("(?:[^"\\]|\\.)*"?)(\s*:)?|(-?\d[\d.eE+-]*)|([a-z]+)|(\S)/g;

const opens = (character) => character === "{" || character === "[";
const closes = (character) => character === "}" || character === "]";

function skipSpace(text, at) {
  while (text.charCodeAt(at) <= 32) at++;
  return at;
}

function skipString(text, at) {
  for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
  return at + 1;
}

/** JSON or JSON Lines, whole or cut short. */
export function jsonLayout(text) {
  function line({ at, depth }) {
    const start = (at = skipSpace(text, at));
    if (closes(text[at])) [at, depth] = [at + 1, Math.max(0, depth - 1)];
    const indent = depth;
    while (at < text.length && !closes(text[at]) && !(depth === 0 && text[at] === "\n")) {
      const character = text[at];
      at = character === '"' ? skipString(text, at) : at + 1;
      if (character === ",") break;
      if (!opens(character)) continue;
      const inside = skipSpace(text, at);
      if (!closes(text[inside])) {
        depth++;
        break;
      }
      at = inside + 1;
    }
    return { start, end: at, indent, at: skipSpace(text, at), depth };
  }
  return { text, line, tokens: jsonTokens };
}

function* jsonTokens(line) {
  for (const [token, string, colon, number, word] of line.matchAll(TOKEN)) {
    if (string) yield [colon ? "key" : "string", string];
    else yield [number ? "number" : word ? "word" : null, token];
    if (colon) yield [null, ": "];
  }
}

export function textLayout(text, terminator = "\n", tokens = (line) => [[null, line]]) {
  function line({ at }) {
    const end = text.indexOf(terminator, at) + 1 || text.length;
    const breaks = terminator === "\n" ? 0 : text.slice(end, end + 2).match(/^[\r\n]*/)[0].length;
    return { start: at, end, indent: 0, at: end + breaks, depth: 0 };
  }
  return { text, line, tokens };
}

/** A segment a line. The terminator follows ISA16, or else ST's last element. */
export function x12Layout(text) {
  const head = text.slice(0, 400);
  const terminator = head.startsWith("ISA")
    ? head.split(head[3])[16]?.[1]
    : [...head.slice(3)].find((character) => character !== head[2] && /[^\w .-]/.test(character));
  const tokens = (line) => line.match(/^([A-Z0-9]*)(.*)$/s).slice(1).map((part, n) => [n ? null : "key", part]);
  return textLayout(text, terminator ?? "\n", tokens);
}

/** The place where each page starts, and the number of lines. */
export function paginate(layout, pageLines) {
  const starts = [];
  let lines = 0;
  for (let place = { at: 0, depth: 0 }; place.at < layout.text.length; place = layout.line(place)) {
    if (lines++ % pageLines === 0) starts.push(place);
  }
  return { starts, lines };
}

/** Each line of a page, as `{indent, tokens, hidden}`. `hidden` counts what a very long line leaves out. */
export function* pageOf(layout, place, pageLines) {
  for (let n = 0; n < pageLines && place.at < layout.text.length; n++) {
    place = layout.line(place);
    const whole = layout.text.slice(place.start, place.end).replace(/\r?\n?$/, "");
    const shown = whole.slice(0, LINE_CHARACTERS);
    yield { indent: place.indent, tokens: [...layout.tokens(shown)], hidden: whole.length - shown.length };
  }
}
