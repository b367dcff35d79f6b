import { relative } from "node:path";
import { trustedDaemon } from "../access.js";
import { result, type Handler } from "../command.js";

export const create: Handler = async (call) => {
  const json = await (await trustedDaemon(call)).call("create", { title: call.args.join(" ") });
  return result({
    json,
    text: ({ path }) => `Created ${relative(".", path)}`,
    next: `Write the spec, then tick Approve in decisions/A1.md beside it, or run \`maestro approve ${json.id}\`.`,
  });
};
