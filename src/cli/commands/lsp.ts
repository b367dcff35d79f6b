import type { Handler } from "../command.js";
import { serveOnStdio } from "../stdio-face.js";

export const lsp: Handler = (call) => serveOnStdio("lsp", call);
