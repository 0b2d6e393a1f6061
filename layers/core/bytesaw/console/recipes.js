// The settings and the command that fragment on a loop. Values are quoted for the language that they go into.

const PLAIN = /^\w[\w./-]*$/;
const OWN_GUIDE = "guide.yaml";

const yaml = (value) => (PLAIN.test(value) ? value : JSON.stringify(value));
const shell = (value) => (PLAIN.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`);
const lines = (...parts) => `${parts.flat().filter(Boolean).join("\n")}\n`;

export function command(guide, loop, batchSize, file) {
  const own = guide.builtIn ? "" : ` --guide ${OWN_GUIDE}`;
  const source = shell(file.replace(/^-/, "./-") || "input.edi");
  return `bytesaw fragment ${source} out/${own} --loop ${shell(loop)} --batch-size ${batchSize}`;
}

/** Takes the file, and the next one like it: any with its ending. */
function pattern(file) {
  const literal = (text) => text.replace(/[[*?]/g, "[$&]");
  const name = file.split(/[/\\]/).at(-1);
  const ending = name.match(/\.[^.]+$/)?.[0];
  return ending ? `*${literal(ending)}` : literal(name) || "*";
}

/** For the partnership of a transaction if one is given, and else for a route. */
export function settings(guide, loop, batchSize, file, transaction) {
  const guides = !guide.builtIn && ["guides:", `  - {id: ${yaml(guide.id)}, file: ${OWN_GUIDE}}`];
  const cut = [!guide.builtIn && `guide: ${yaml(guide.id)}`, `loop: ${yaml(loop)}`, `batch_size: ${batchSize}`];
  const indented = (width) => cut.filter(Boolean).map((line) => " ".repeat(width) + line);
  if (!transaction) {
    return lines("version: 1", guides, "routes:", `  - match: ${yaml(pattern(file))}`, "    job: fragment", indented(4));
  }
  const { partnership, x12 } = transaction;
  // The partner may send other kinds of the set too, such as an 837I beside an 837P, whose loops differ.
  const convention = guide.builtIn && guide.release.match(/X\d{3}/)?.[0];
  const isNamed = convention && x12.metadata.functionalGroup.release.includes(convention);
  function profile(side) {
    const { isa } = x12.metadata[side];
    return `  - id: ${yaml(partnership[side].profileId)}\n    isa_id: ${yaml(isa.id)}`;
  }
  return lines(
    "version: 1",
    guides,
    "profiles:",
    [...new Set([profile("sender"), profile("receiver")])],
    "partnerships:",
    `  - id: ${yaml(partnership.partnershipId)}`,
    `    sender: ${yaml(partnership.sender.profileId)}`,
    `    receiver: ${yaml(partnership.receiver.profileId)}`,
    "    transactions:",
    `      - set: ${yaml(guide.transactionSet)}`,
    isNamed && `        convention: ${convention}`,
    indented(8),
  );
}
