#!/usr/bin/env node
import { bundled } from "./bundled.js";

await import(await bundled("cli.js"));
