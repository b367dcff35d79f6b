import { Refusal } from "../../../machines/refusal.js";
import { result, type Commands, type Handler } from "../command.js";

/** Each script hands the line back to this command, so it never goes out of date. */
const shells = new Map([
  [
    "bash",
    {
      setUp: 'Add `eval "$(maestro completion bash)"` to ~/.bashrc.',
      script: `_maestro() {
  local IFS=$'\\n'
  COMPREPLY=($(maestro completion bash --line "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _maestro maestro`,
    },
  ],
  [
    "zsh",
    {
      setUp: 'Add `eval "$(maestro completion zsh)"` to ~/.zshrc, after compinit.',
      script: `_maestro() {
  local -a found=(\${(f)"$(maestro completion zsh --line "\${words[1,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -U -a found; else _files; fi
}
compdef _maestro maestro`,
    },
  ],
  [
    "fish",
    {
      setUp: "Save it as ~/.config/fish/completions/maestro.fish.",
      script: `complete -c maestro -f -a '(maestro completion fish --line (commandline -cp) 2>/dev/null | string match -r ".+"; or __fish_complete_path (commandline -ct))'`,
    },
  ],
]);

export const completionOf =
  (commands: Commands): Handler =>
  async ({ project, args: [name = ""], option, interactive }) => {
    const shell = shells.get(name);
    if (!shell)
      throw new Refusal(
        "USAGE",
        `There is no completion for "${name}".`,
        `Use one of ${[...shells.keys()].join(", ")}.`,
      );

    const line = option("line");
    // A shell that loads the script at start-up must not be told how to.
    if (line === undefined)
      return result({
        json: shell,
        text: ({ script }) => script,
        next: interactive ? shell.setUp : null,
      });
    const { completionsOf } = await import("../completions.js");
    return result({
      json: { completions: await completionsOf(line, commands, project) },
      text: ({ completions }) => completions.join("\n"),
      next: null,
    });
  };
