import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { findProject } from "../config/project.js";
import { assistantServer } from "./server.js";

serveStdio(() => assistantServer(findProject()));
