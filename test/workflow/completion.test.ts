import { expect, test } from "vitest";
import { Sandbox } from "../support/sandbox.js";

/** What bash offers for a line, through the function that the script registers. */
function offered(sandbox, line) {
  sandbox.write({
    "../complete.sh": `eval "$(maestro completion bash)"
COMP_LINE=$1 COMP_POINT=\${#1}
$(complete -p maestro | sed 's/.*-F //')
printf '%s\\n' "\${COMPREPLY[@]}"`,
  });
  return sandbox.sh(`bash ../complete.sh '${line}'`).split("\n").filter(Boolean).toSorted();
}

test("commands complete", () => {
  const sandbox = new Sandbox();
  expect(offered(sandbox, "maestro re")).toEqual(["reopen", "repair", "report"]);
  expect(offered(sandbox, "maestro daemon st")).toEqual(["start", "status", "stop"]);
  expect(offered(sandbox, "maestro daemon start ")).toEqual([]);
  expect(offered(sandbox, "maestro runmaestro pl")).toEqual(["plan"]);
});

test("a command's own options complete", () => {
  const sandbox = new Sandbox();
  expect(offered(sandbox, "maestro prove --s")).toEqual(["--shard", "--since", "--strict"]);
  expect(offered(sandbox, "maestro repair --side ")).toEqual(["ours", "theirs"]);
  expect(offered(sandbox, "maestro report --html ")).toEqual([]);
});

test("spec ids complete by any part, and nothing is started or run for it", () => {
  const sandbox = new Sandbox();
  sandbox.write({
    ".specs/20270101-090000-apples/spec.md": "",
    ".specs/20270101-090001-pears/spec.md": "",
    "maestro.config.ts": 'throw new Error("It ran.");',
  });
  expect(offered(sandbox, "maestro approve app")).toEqual(["20270101-090000-apples"]);
  expect(offered(sandbox, "maestro approve p")).toEqual(["pears", "pples"]);
  expect(offered(sandbox, "maestro wait --timeout 5 pe")).toEqual(["20270101-090001-pears"]);
  expect(offered(sandbox, "maestro approve apples ")).toEqual([]);
  expect(sandbox.processes()).toEqual([]);
});

test("an unknown shell is a usage error", async () => {
  expect(await new Sandbox().refusal("completion", "tcsh")).toMatchObject({
    code: "USAGE",
    exit: 2,
    hint: "Use one of bash, zsh, fish.",
  });
});
