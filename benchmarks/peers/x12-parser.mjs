// The same job with x12-parser: group each item's segments, and write 800 groups to a file.
import { createReadStream, writeFileSync } from "node:fs";
import { Schema, X12grouper, X12parser } from "x12-parser";

const [source, folder, loop] = process.argv.slice(2);
const groups = {
  LIN: { start: "LIN", name: "item", terminators: ["CTT", "SE"], groups: [{ start: "QTY", name: "quantity" }] },
  PO1: { start: "PO1", name: "line", terminators: ["CTT", "SE"], groups: [{ start: "PID", name: "description" }] },
  CLM: { start: "CLM", name: "claim", terminators: ["HL", "SE"], groups: [{ start: "LX", name: "line" }] },
};

let batch = [];
let items = 0;
let files = 0;

function flush() {
  writeFileSync(`${folder}/${files++}.json`, JSON.stringify(batch));
  batch = [];
}

createReadStream(source)
  .pipe(new X12parser())
  .pipe(new X12grouper(new Schema("any", groups[loop], true)))
  .on("data", (entry) => {
    batch.push(entry);
    if (entry.data && ++items % 800 === 0) flush();
  })
  .on("end", flush);
