// One acknowledgment, a segment to a line.

import { ApiError, get, list } from "./api.js";
import { baseName } from "./format.js";
import { viewer } from "./viewer.js";
import { heading, link } from "./widgets.js";

export async function acknowledgmentPage({ parts: [, id, , index], signal }) {
  const at = ["executions", id, "acknowledgments"];
  const file = await get(["executions", id], {}, signal);
  const [found] = (await list(at, { from: index }, 1, signal)).items;
  if (!found) throw new ApiError(`The file has no acknowledgment ${index}.`, 404);
  const [parts, fileName] = [[...at, found.acknowledgmentIndex, "output"], baseName(found.name)];
  const crumbs = [link(["files"], "Files"), link(["files", id], baseName(file.source.name))];
  const about = "AK5 or IK5 answers a transaction, and AK9 its group: A is accepted, E has errors, P is in part, R is rejected.";
  return {
    title: fileName,
    content: [
      heading(fileName, { crumbs, about }),
      viewer({ title: "Acknowledgment", parts, artifact: found.artifacts[0], fileName, signal }),
    ],
  };
}
