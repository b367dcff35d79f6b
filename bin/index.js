import { bundled } from "./bundled.js";

export const { Client, connect, defineConfig, Refusal } = await import(await bundled("index.js"));
