// Cleans up after a daemon or a `maestro prove` that has died. It holds the checkout's lock until it exits.
import { killGroup, sweep } from "../process/sweep.js";
import type { Ward } from "./checkout-lock.js";

const { project, mark, work }: Ward = JSON.parse(process.argv[2] ?? "");

const groups = new Set<number>();
for (const group of process.argv.slice(3).map(Number)) {
  if (group > 0) groups.add(group);
  else groups.delete(-group);
}

for (const group of groups) killGroup(group);
sweep(mark);

const { recoverBreakage } = await import("./recovery.js");
await recoverBreakage(project);

// Whatever changes after this moment is the owner's, and the resumed run must not commit it.
if (work) {
  const [{ openProduct }, { specNotes }] = await Promise.all([
    import("./product-checkout.js"),
    import("../store/notes.js"),
  ]);
  const { tree } = await (await openProduct(project, work.specDirectory, process.env)).snapshot();
  specNotes({ project, id: work.specId }).update({ left: { tree } });
}
