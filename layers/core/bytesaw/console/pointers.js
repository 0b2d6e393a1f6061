// Points at lines of a document. A pointer takes the viewer's layout, and `showLine`, which turns to a line and gives
// its element. It gives a note to go above the document, or nothing.

import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { button } from "./widgets.js";

const UNMAPPED = '"x-unmapped"';

function mark(line) {
  line.parentElement.querySelector("[aria-current]")?.removeAttribute("aria-current");
  line.ariaCurrent = "location";
  // It has no height until the viewer has put it in the page.
  const observer = new ResizeObserver(() => {
    if (!line.isConnected) return;
    observer.disconnect();
    const { parentElement: code } = line;
    code.scrollTop += line.getBoundingClientRect().top - code.getBoundingClientRect().top - code.clientHeight / 3;
    code.scrollIntoView({ block: "nearest" });
  });
  observer.observe(line);
}

function* linesOf(layout) {
  let number = 0;
  for (let place = { at: 0, depth: 0 }; place.at < layout.text.length; ) {
    place = layout.line(place);
    yield [++number, place];
  }
}

/** In X12, which has a segment on each line. */
export const atSegment = (position) => (layout, showLine) => {
  if (!(position > 0)) return null;
  const line = showLine(position);
  if (line) mark(line);
  return h("p.note", `Segment ${count(position)} is ${line ? "marked" : "not in the part that is shown"}. ST is 1.`);
};

/** In JSON. It starts at the unmapped segment that has this position, if there is one. */
export const atUnmapped = (position) => (layout, showLine) => {
  if (!layout.text.includes(UNMAPPED)) return null;
  const found = [];
  let [current, exact] = [-1, null];
  for (const [number, { start, end }] of linesOf(layout)) {
    if (layout.text.startsWith(UNMAPPED, start)) found.push(number);
    else if (position && !exact && layout.text.slice(start, end).match(/^"position":\s*(\d+)/)?.[1] === position) {
      [current, exact] = [found.length - 1, number];
    }
  }
  if (!found.length) return null;
  const where = h("span.muted", { role: "status" }, plural(found.length, "place"));
  function show(line) {
    mark(showLine(line));
    where.textContent = `${count(current + 1)} of ${count(found.length)}, on line ${count(line)}`;
  }
  const next = () => show(found[(current = (current + 1) % found.length)]);
  if (exact) show(exact);
  else if (position && found.length === 1) next();
  const explanation = h(
    "p",
    h("code", "x-unmapped"),
    " keeps what the guide has no place for, as text, so nothing is dropped. In a segment, it has extra elements and ",
    "values that do not fit their type. In a loop, it has unknown or misplaced segments, each with its position.",
  );
  return h("div.note.pointer", explanation, h("div.actions", where, button("Next x-unmapped", next)));
};
