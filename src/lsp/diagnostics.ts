import { DiagnosticSeverity, type Diagnostic } from "vscode-languageserver";
import { limits, refuseOverLimit } from "../../machines/limits.js";
import { parseDecision } from "../documents/decision.js";
import { parseSpec } from "../documents/spec.js";
import type { Problem } from "../documents/text.js";
import { decisionProblems, questionsFile } from "../store/decision-files.js";
import { SPEC_FILE } from "../store/contract-files.js";
import { isSaved, type OpenFile } from "./open-file.js";

const { Error: ERROR, Warning: WARNING, Information: INFORMATION } = DiagnosticSeverity;

export function diagnosticsOf(file: OpenFile): Diagnostic[] {
  const limit = file.round ? limits.decisionBytes : limits.documentBytes;
  refuseOverLimit("This file", Buffer.byteLength(file.text), limit);
  return file.round ? ofDecision(file, file.round) : ofSpec(file);
}

const marked = (file: OpenFile, severity: DiagnosticSeverity, problems: Problem[]): Diagnostic[] =>
  problems.map(({ line, message }) => ({
    range: file.rangeOf(line),
    severity,
    source: "maestro",
    message,
  }));

function ofSpec(file: OpenFile): Diagnostic[] {
  const { problems, warnings } = parseSpec(file.text);
  return [...marked(file, ERROR, problems), ...marked(file, WARNING, warnings)];
}

function ofDecision(file: OpenFile, round: string): Diagnostic[] {
  const open = [file.view.openDecision(file.spec), questionsFile(file.spec)].find(
    (each) => each?.name === round,
  );
  const decision = parseDecision(file.text, round, open?.questions ?? []);
  const problems = open ? decision.problems : [];
  const refusals = (isSaved(file) ? refusalsOf(file, round, decision.line) : []).filter(
    ({ message }) => !problems.some((problem) => problem.message === message),
  );
  return [
    // Until the file is submitted, an unanswered question is work to do, and no mistake.
    ...marked(file, decision.submitted ? ERROR : INFORMATION, problems),
    ...marked(file, ERROR, refusals),
  ];
}

/** Why the daemon did not take the file as it is saved. A spec's problems go on its Approve box. */
function refusalsOf({ spec }: OpenFile, round: string, boxLine: number): Problem[] {
  const own = `${spec.nameOf(`decisions/${round}.md`)}:`;
  return decisionProblems(spec).flatMap((problem) => {
    const [, line, message] = /^(\d+): (.*)/.exec(problem.slice(own.length)) ?? [];
    if (problem.startsWith(own) && message) return { line: Number(line), message };
    const isOfSpec = round.startsWith("A") && problem.startsWith(`${spec.nameOf(SPEC_FILE)}:`);
    return isOfSpec ? { line: boxLine, message: problem } : [];
  });
}
