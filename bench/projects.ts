// Projects of any size, whose titles, texts and histories vary with MAESTRO_BENCH_SEED.
import { createHash } from "node:crypto";
import { actorOf, decide } from "../machines/decide.js";
import { parseSpec } from "../src/documents/spec.js";
import { specIdOf } from "../src/documents/spec-id.js";
import { readContract } from "../src/store/contract-files.js";
import { extend, replay, textOf } from "../src/store/log-format.js";
import { account, answer, finish, start } from "../test/support/history.js";
import { edit, finding, Shop } from "../test/support/shop.js";
import { useInstalledCopy } from "./measure.js";

const SEED = process.env.MAESTRO_BENCH_SEED ?? "1";
const WORDS =
  "total tax invoice coupon rate export report refund ledger currency rounding address größe résumé limit cart".split(
    " ",
  );

let draws = 0;
export const random = (below) =>
  createHash("sha256").update(`${SEED} ${draws++}`).digest().readUInt32BE() % below;
export const words = (count) =>
  Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(" ");

export const specText = (criteria = 6, title = words(2 + random(6))) =>
  [
    `# ${title}\n\n## Goal\n\n${words(60 + random(200))}\n`,
    ...Array.from(
      { length: criteria },
      (_, index) =>
        `### AC${index + 1}: ${words(5)}\n\n- **Probe**: ${words(8)}\n- **Expected result**: ${words(10 + random(30))}\n- **Breakage**: ${words(8)}\n`,
    ),
  ].join("\n");

export async function openShop(options = {}) {
  const shop = await Shop.open(options);
  useInstalledCopy(shop);
  // What the last scenario wrote would slow every fsync of this one.
  shop.sh("sync");
  return shop;
}

function round(criteria, findings) {
  const acceptanceCriteria = criteria.map(({ id }) => ({
    id,
    probe: `npm test -- ${words(1)}`,
    breakage: edit(words(4), words(2)),
  }));
  const [green, red] = [0, 1].map((exitCode) => ({
    exitCode,
    durationMs: 200,
    excerpt: words(exitCode ? 120 : 20),
  }));
  const evidence = (...sources) => ({
    tree: "t",
    commit: null,
    checks: [],
    remarks: [],
    proofs: sources.flatMap((source) =>
      acceptanceCriteria.map(({ id, probe, breakage }) => ({
        criterion: id,
        source,
        verdict: "proven",
        reason: "Seen.",
        probe,
        breakage,
        green,
        red,
        restored: green,
      })),
    ),
  });
  return [
    start("builder"),
    { type: "submit-handoff", handoff: { status: "done", summary: words(30), acceptanceCriteria } },
    { type: "judge-build", evidence: evidence("builder"), rewritten: false, account },
    start("verifier"),
    { type: "submit-handoff", handoff: { summary: words(30), acceptanceCriteria, findings } },
    {
      type: "judge-verification",
      evidence: evidence("builder", "verifier", "cross"),
      testFindings: [],
      account,
    },
  ];
}

const withFinding = (criteria) => round(criteria, [finding("F1", words(10))]);

/** The commands that follow an approval. */
export const histories = {
  finished: (criteria) => [
    ...(random(3) ? [] : [...withFinding(criteria), answer("F1", "fix-code")]),
    ...round(criteria, []),
    finish,
  ],
  undecided: withFinding,
};

/** Writes a spec with its log; the daemon adds the rest. Without a history it is a draft. */
export function addSpec(shop, history) {
  const text = specText();
  const { title, criteria } = parseSpec(text);
  const now = new Date(1.7e12 + draws * 1000);
  const id = specIdOf(title, now);
  shop.write({ [`.specs/${id}/spec.md`]: text });
  const approve = {
    type: "approve",
    title,
    keep: false,
    contract: readContract(shop.path(`.specs/${id}`), id),
    criteria: criteria.map(({ line: _line, ...each }) => each),
  };
  const log = [
    { type: "create", title },
    ...(history ? [approve, ...history(criteria)] : []),
  ].reduce(
    (soFar, command) =>
      extend(soFar, decide(command, soFar.state), actorOf(command, soFar.state), now),
    replay(""),
  );
  shop.write({ [`.specs/${id}/events.jsonl`]: textOf(log.lines) });
  return id;
}

/** A fifth of the specs are open, up to 20: half of them drafts, half waiting for a decision. */
export async function shopOf(size) {
  const shop = await openShop({ config: { autoRun: false } });
  const open = Math.min(20, size / 5);
  const ids = Array.from({ length: size }, (_, index) =>
    addSpec(
      shop,
      index < size - open ? histories.finished : index % 2 ? histories.undecided : undefined,
    ),
  );
  await shop.maestro("daemon", "start");
  // The oldest specs get their projections last of all but the watched ones.
  await shop.client.call("spec", { id: ids[0] });
  while (!ids.every((id) => shop.exists(`.specs/${id}/workflow.json`)))
    await shop.client.call("wait", { id: ids.at(-1) });
  await shop.maestro("daemon", "stop");
  shop.commit();
  return Object.assign(shop, { ids });
}
