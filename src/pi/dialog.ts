import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Refusal } from "../../machines/refusal.js";
import { oneLine, printable } from "../documents/text.js";
import type { Libraries } from "./libraries.js";

const DECLINE = "Not now";
/** The dialog's own frame, Pi's footer, and the widgets that may be above it. */
const RESERVED_ROWS = 15;
const FEWEST_ROWS = 4;

export interface Question {
  title: string;
  /** Exactly what a yes records or allows. It is shown as plain text. */
  body: string;
  accept: string;
}

/**
 * Whether the person says yes. Declining is selected, since a dialog takes the keyboard unannounced
 * and an Enter meant for the editor lands in it.
 */
export async function askOwner(
  ctx: ExtensionContext,
  libraries: Libraries,
  question: Question,
  signal: AbortSignal,
): Promise<boolean> {
  if (!ctx.hasUI) {
    throw new Refusal(
      "OWNER_ONLY",
      `Only the owner can answer "${question.title}", and this Pi has no screen to ask on.`,
      "The owner can do it in an interactive Pi, or with the `maestro` command.",
    );
  }
  if (signal.aborted) return false;
  const title = oneLine(question.title);
  const body = printable(question.body).trim();
  const { accept } = question;
  const choice =
    ctx.mode === "tui"
      ? await page(ctx, libraries, { title, body, accept }, signal)
      : await ctx.ui.select(`${title}\n\n${body}`, [DECLINE, accept], { signal });
  return choice === accept && !signal.aborted;
}

/** Pi's selector cannot scroll its text, and a whole spec is longer than the screen. */
function page(
  { ui }: ExtensionContext,
  { agent, tui }: Libraries,
  { title, body, accept }: Question,
  signal: AbortSignal,
): Promise<string | undefined> {
  return ui.custom<string | undefined>(
    (screen, theme, keys, done) => {
      const items = [DECLINE, accept].map((value) => ({ value, label: value }));
      const choices = new tui.SelectList(items, items.length, agent.getSelectListTheme());
      const dismiss = () => done(undefined);
      choices.onSelect = ({ value }) => done(value);
      choices.onCancel = dismiss;
      signal.addEventListener("abort", dismiss);

      const text = new tui.Text(body, 1, 0);
      const heading = new tui.Text(theme.fg("accent", theme.bold(title)), 1, 0);
      const height = () => Math.max(FEWEST_ROWS, screen.terminal.rows - RESERVED_ROWS);
      let top = 0;
      return {
        capturesViewportInput: true,
        render(width) {
          const lines = text.render(width);
          top = Math.max(0, Math.min(top, lines.length - height()));
          const seen = lines.slice(top, top + height());
          const rule = theme.fg("border", "─".repeat(width));
          const place =
            seen.length < lines.length
              ? `Lines ${top + 1}-${top + seen.length} of ${lines.length}: PgUp/PgDn scroll · `
              : "";
          const help = theme.fg("dim", ` ${place}↑↓ choose · Enter confirm · Esc decline`);
          return [
            rule,
            ...heading.render(width),
            ...seen,
            "",
            ...choices.render(width),
            tui.truncateToWidth(help, width, "…"),
            rule,
          ];
        },
        handleInput(data) {
          if (keys.matches(data, "tui.select.pageDown")) top += height() - 1;
          else if (keys.matches(data, "tui.select.pageUp")) top -= height() - 1;
          else choices.handleInput(data);
          screen.requestRender();
        },
        invalidate: () => text.invalidate(),
        dispose: () => signal.removeEventListener("abort", dismiss),
      };
    },
    { blocked: { kind: "permission", message: title } },
  );
}
