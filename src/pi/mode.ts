import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Refusal } from "../../machines/refusal.js";
import type { Project } from "../config/project.js";
import { describeEvent } from "../documents/story.js";
import { printable, shorten } from "../documents/text.js";
import { display } from "./display.js";
import { showInFleet } from "./fleet.js";
import { Follower } from "./follower.js";
import { Guard } from "./guard.js";
import type { Libraries } from "./libraries.js";
import { News } from "./news.js";

const NOTICE_LENGTH = 300;

/**
 * Maestro mode, from switching on until switching off or the end of Pi's session. Using a session's
 * context after that crashes Pi, so all that outlives a call watches `signal`.
 */
export class Mode {
  readonly project: Project;
  readonly libraries: Libraries;
  readonly follower: Follower;
  readonly news: News;
  readonly guard: Guard;

  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #life = new AbortController();
  readonly signal = this.#life.signal;
  /** A fault that lasts is met again at every reading. */
  #lastComplaint: string | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, libraries: Libraries, project: Project) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.project = project;
    this.libraries = libraries;
    this.follower = new Follower(project, this.signal);
    this.news = new News(pi, ctx, this.follower, this.signal);
    this.guard = new Guard(project, this.signal);
  }

  async start(): Promise<void> {
    const { follower, news, signal } = this;
    if (signal.aborted) return;
    display(this.#ctx, this.libraries, follower, signal);
    follower.on("trouble", (error) => this.complain(error));
    follower.on("event", (_spec, event) => {
      if (event.actor === "owner")
        this.#ctx.ui.notify(`Maestro: ${shorten(describeEvent(event), NOTICE_LENGTH)}`);
    });
    await showInFleet(this.#pi, this.#ctx, follower);
    await follower.start();

    // Opening Pi is no request to spend tokens. Without a screen, nobody would read the answer.
    await news.catchUp({ mayWake: false }).catch((error: unknown) => this.complain(error));
    if (signal.aborted || !this.#ctx.hasUI) return;
    follower.on("specs", () => {
      news.catchUp({ mayWake: true }).catch((error: unknown) => this.complain(error));
    });
    await follower.refresh();
  }

  end(): void {
    this.#life.abort();
  }

  complain(error: unknown): void {
    if (this.signal.aborted) return;
    const { message, hint } = Refusal.from(error);
    if (message === this.#lastComplaint) return;
    this.#lastComplaint = message;
    this.#ctx.ui.notify(printable(`Maestro: ${message} ${hint}`), "error");
  }
}
