import type { AcpAgent } from "../../config/schema.js";
import { REJECTED_CREDENTIALS, modelFailure } from "../pi-models.js";
import { AgentFailure } from "../port.js";
import { profiles } from "./profiles.js";

const AUTH_REQUIRED = -32000;

/** The protocol does not tell a missing key from a wrong one. */
export const credentialsFailure = (agent: AcpAgent, said = ""): AgentFailure =>
  new AgentFailure(
    `The credentials of ${agent} are missing, or its provider rejected them. Sign in with ${profiles[agent].login}.`,
    said,
  );

/** Agents pass on most of a provider's errors as internal ones, so the cause is read from the text. */
export function requestFailure(
  agent: AcpAgent,
  method: string,
  { code, message, data }: { code: number; message: string; data?: unknown },
): AgentFailure {
  const said = data === undefined ? message : `${message} ${JSON.stringify(data)}`;
  if (code === AUTH_REQUIRED || REJECTED_CREDENTIALS.test(said))
    return credentialsFailure(agent, said);
  return method === "session/prompt"
    ? modelFailure(`${agent}'s model`, said)
    : new AgentFailure(`${agent} refused ${method}.`, said);
}
