// One piece of a partition, a split or JSON Lines.

import { ApiError, get, list } from "./api.js";
import { h } from "./dom.js";
import { baseName, count, size } from "./format.js";
import { viewer } from "./viewer.js";
import { facts, heading, link } from "./widgets.js";

export async function piecePage({ parts: [, id, , index], signal }) {
  const at = ["executions", id, "pieces"];
  const file = await get(["executions", id], {}, signal);
  const [piece] = (await list(at, { from: index }, 1, signal)).items;
  if (piece?.pieceIndex !== Number(index)) throw new ApiError(`The file has no piece ${index}.`, 404);
  const [artifact] = piece.artifacts;
  const summary = facts([
    ["Index", piece.pieceIndex],
    piece.key && ["Key", piece.key],
    ["Records", count(piece.recordCount)],
    ["Size", size(artifact.sizeBytes)],
  ]);
  return {
    title: piece.name,
    content: [
      heading(piece.name, { crumbs: [link(["files"], "Files"), link(["files", id], baseName(file.source.name))] }),
      h("div.card", summary),
      viewer({ title: "Contents", parts: [...at, index, "output"], artifact, fileName: baseName(piece.name), signal }),
    ],
  };
}
