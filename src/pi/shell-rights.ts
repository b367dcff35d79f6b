/**
 * Makes a call of Pi's shell tool count as inside a run, however it spells `maestro`: owner commands
 * refuse any token, and no call accepts this one.
 */
export function withoutOwnersRights(input: object): void {
  if ("command" in input)
    input.command = `export MAESTRO_RUN_TOKEN=assistant\n${String(input.command)}`;
}
