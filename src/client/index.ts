import type { ConfigInput } from "../config/schema.js";

export type { LoggedEvent } from "../../machines/events.js";
export { Refusal, type ErrorCode } from "../../machines/refusal.js";
export type { InputOf, OutputOf } from "../protocol/contracts.js";
export type { SpecDetail, SpecStatus, StreamMessage } from "../protocol/status.js";
export { Client } from "./client.js";
export { connect, type ConnectOptions } from "./connect.js";
export type { ConfigInput };

/** Gives `maestro.config.ts` its types. A plain object works as well. */
export const defineConfig = (config: ConfigInput): ConfigInput => config;
