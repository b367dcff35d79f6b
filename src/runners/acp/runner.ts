import { acpAgents, type AcpAgent } from "../../config/schema.js";
import type { Runner } from "../port.js";

/** The two SDKs are loaded by the first run that needs them, and not as the daemon starts. */
const acpRunner = (agent: AcpAgent): Runner => ({
  async check(roles, host) {
    const { openConversation } = await import("./conversation.js");
    const distinct = roles.filter(
      ({ model }, index) => roles.findIndex((other) => other.model === model) === index,
    );
    for (const settings of distinct) {
      const { connection } = await openConversation(agent, settings, host);
      await connection.close();
    }
  },
  open: async (context) => (await import("./session.js")).openSession(agent, context),
});

export const acpRunners = Object.fromEntries(
  acpAgents.map((agent) => [agent, acpRunner(agent)]),
) as Record<AcpAgent, Runner>;
