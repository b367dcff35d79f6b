import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { roles, type Role } from "../../machines/handoff.js";
import { Refusal } from "../../machines/refusal.js";
import { dueRole } from "../../machines/state.js";
import { document } from "../documents/markdown.js";
import { runTools } from "./briefing.js";
import { RECONNECT_MS } from "./follower.js";
import { onOwnersWord, ownerTool, specId, type Outcome, type ToolCall } from "./owner-tool.js";
import { readSituation } from "./situation.js";

const WAIT_SECONDS = 1;

const runTool = (role: Role) =>
  ownerTool({
    name: runTools[role],
    label: `run the ${role}`,
    description: `Start the ${role} if it is held, which the owner confirms, or attach to the run under way. Returns when the spec needs a person or is finished, so later roles may have run too. The daemon does the work, and goes on without this call.`,
    input: z.object({
      id: specId,
      include: z
        .boolean()
        .default(false)
        .describe("Make the owner's uncommitted changes part of the work, if they ask for that."),
    }),
    async run({ id: given, include }, call) {
      const situation = await readSituation(call.client, given);
      const { spec, state } = situation;
      const { id, hold } = spec;
      if (spec.working) {
        call.mode.news.note(situation);
        return attach(call, id);
      }
      // With a decision open, `run` would also accept a tick that came through Git.
      if (!hold || spec.decisionFile || (state.run?.role ?? dueRole(state)) !== role)
        return { id, summary: `There is no ${role} to start or to follow now.` };

      // A hold may be the owner's pause, or a spec that came through Git, so clearing it is theirs.
      const body = document(
        `${id} is held (${hold.code}): ${hold.message}`,
        include && "Your uncommitted changes become part of the work.",
      );
      let isStarted = false;
      const question = { title: `Start the ${role}?`, body, accept: `Start the ${role}` };
      const outcome = await onOwnersWord(call, situation, question, async () => {
        await call.client.call("run", { id, include, env: process.env });
        isStarted = true;
        return `The owner started the ${role}.`;
      });
      return isStarted ? { ...outcome, ...(await attach(call, id)) } : outcome;
    },
  });

export const roleTools = roles.map(runTool);

/** Waits across restarts of the daemon, and gives way as soon as the owner has something to say. */
async function attach({ client, ctx, signal }: ToolCall, id: string): Promise<Outcome> {
  while (!signal.aborted && !ctx.hasPendingMessages()) {
    try {
      await client.call("wait", { id, timeoutSeconds: WAIT_SECONDS }, signal);
      return { id };
    } catch (error) {
      const { code } = Refusal.from(error);
      if (code === "DAEMON_UNREACHABLE") await sleep(RECONNECT_MS);
      else if (code !== "TIMED_OUT" && !signal.aborted) throw error;
    }
  }
  return {
    id,
    summary: "Stopped following. The run goes on.",
    appendix: "Answer the owner. You will be told when the spec needs them.",
  };
}
