// One piece of a partition, a split or JSON Lines.

import { href } from "./address.js";
import { ApiError, get, list } from "./api.js";
import { h } from "./dom.js";
import { baseName, count, size } from "./format.js";
import { keyOf } from "./piece-search.js";
import { records, viewer } from "./viewer.js";
import { facts, heading, link, step } from "./widgets.js";

export async function piecePage({ parts, query, signal }) {
  const [, id, , index] = parts;
  const at = ["executions", id, "pieces"];
  const file = await get(["executions", id], {}, signal);
  const [piece] = (await list(at, { from: index }, 1, signal)).items;
  if (piece?.pieceIndex !== Number(index)) throw new ApiError(`The file has no piece ${index}.`, 404);
  const [artifact] = piece.artifacts;
  const summary = facts([
    ["Index", `${piece.pieceIndex} (of 0–${file.pieceCount - 1})`],
    piece.key && ["Key", keyOf(piece)],
    ["Records", count(piece.recordCount)],
    ["Size", size(artifact.sizeBytes)],
  ]);
  const view = query.view === "text" ? "text" : null;
  const to = (n) => n >= 0 && n < file.pieceCount && href(["files", id, "pieces", n], { view });
  const actions = [
    step("piece-previous", "Previous piece", to(piece.pieceIndex - 1)),
    step("piece-next", "Next piece", to(piece.pieceIndex + 1)),
  ];
  const about = { title: "Contents", artifact, fileName: baseName(piece.name), signal };
  const isSplit = file.job === "split";
  const contents =
    isSplit && !view
      ? await records({ ...about, at: [...at, index], parts, query })
      : viewer({ ...about, parts: [...at, index, "output"] });
  if (isSplit) {
    const other = href(parts, { view: view ? null : "text" });
    contents.querySelector(".actions").prepend(step("piece-view", view ? "Show records" : "Show as UTF-8 text", other));
  }
  const crumbs = [link(["files"], "Files"), link(["files", id], baseName(file.source.name))];
  return { title: piece.name, content: [heading(piece.name, { crumbs, actions }), h("div.card", summary), contents] };
}
