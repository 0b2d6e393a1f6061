// The settings and the command that fragment on a loop. Values are quoted for the language that they go into.

const PLAIN = /^\w[\w./-]*$/;
const OWN_GUIDE = "guide.yaml";

const yaml = (value) => (PLAIN.test(value) ? value : JSON.stringify(value));
const shell = (value) => (PLAIN.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`);
const lines = (...parts) => `${parts.flat().filter(Boolean).join("\n")}\n`;

export function command(guide, loop, batchSize) {
  const own = guide.builtIn ? "" : ` --guide ${OWN_GUIDE}`;
  return `bytesaw fragment input.edi out/${own} --loop ${shell(loop)} --batch-size ${batchSize}`;
}

/** For the partnership of a transaction if one is given, and else for a route. */
export function settings(guide, loop, batchSize, transaction) {
  const guides = !guide.builtIn && ["guides:", `  - {id: ${yaml(guide.id)}, file: ${OWN_GUIDE}}`];
  const cut = [!guide.builtIn && `guide: ${yaml(guide.id)}`, `loop: ${yaml(loop)}`, `batch_size: ${batchSize}`];
  const indented = (width) => cut.filter(Boolean).map((line) => " ".repeat(width) + line);
  if (!transaction) {
    return lines("version: 1", guides, "routes:", '  - match: ["*.edi", "*.x12"]', "    job: fragment", indented(4));
  }
  const { partnership, x12 } = transaction;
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
    indented(8),
  );
}
