import { grantTrust } from "../../config/trust.js";
import { someOf } from "../../documents/text.js";
import { refreshDaemon, refuseInsideRun } from "../access.js";
import { result, type Handler } from "../command.js";

export const trust: Handler = async ({ project }) => {
  refuseInsideRun();
  const { inputs } = await grantTrust(project);
  await refreshDaemon(project);
  return result({
    json: { trusted: true, root: project.root, files: Object.keys(inputs) },
    text: ({ root, files }) => `Trusted ${root}, with ${someOf(files) || "the default config"}.`,
    next: 'See the specs with `maestro status`, or begin one with `maestro new "title"`.',
  });
};
