import type * as ai from "@earendil-works/pi-ai";
import type * as agent from "@earendil-works/pi-coding-agent";
import type * as tui from "@earendil-works/pi-tui";

/** The running Pi's own libraries. A second copy would know neither its theme nor its keys. */
export interface Libraries {
  agent: typeof agent;
  ai: typeof ai;
  tui: typeof tui;
}
