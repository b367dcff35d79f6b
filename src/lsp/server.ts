import { join } from "node:path";
import {
  CodeLensRefreshRequest,
  DiagnosticSeverity,
  MessageType,
  Range,
  ShowMessageNotification,
  TextDocuments,
  TextDocumentSyncKind,
  type Connection,
  type Diagnostic,
} from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import { limits } from "../../machines/limits.js";
import { Refusal } from "../../machines/refusal.js";
import { version } from "../config/installation.js";
import { printable } from "../documents/text.js";
import { signatureOf } from "../store/files.js";
import { LOG_FILE } from "../store/spec-log.js";
import { actionsOf } from "./actions.js";
import { APPROVE, decide, SUBMIT } from "./commands.js";
import { hoverOf, lensesOf, symbolsOf } from "./criteria.js";
import { diagnosticsOf } from "./diagnostics.js";
import { Workspace, type OpenFile } from "./open-file.js";

/** The open files' records are polled, because a watcher goes deaf when a checkout replaces their folder. */
const POLL_MS = 300;

export function serve(connection: Connection): void {
  const documents = new TextDocuments(TextDocument);
  const workspace = new Workspace();
  /** By URI: the files that its diagnostics and lenses come from, and how they last were. */
  const sources = new Map<string, { paths: string[]; signature: string }>();
  let canRefreshLenses = false;

  /** A file that cannot be read has a diagnostic that says why, and nothing else. */
  function opened(uri: string): OpenFile | undefined {
    try {
      const file = workspace.open(documents.get(uri));
      return file && (file.round || file.text.length <= limits.documentBytes) ? file : undefined;
    } catch {
      return undefined;
    }
  }

  function diagnose(document: TextDocument): Diagnostic[] {
    try {
      const file = workspace.open(document);
      if (!file) return [];
      const problemsFile = file.path.replace(/\.md$/, ".problems.txt");
      const paths = [file.path, problemsFile, join(file.spec.folder, LOG_FILE)];
      sources.set(document.uri, { paths, signature: signatureOfAll(paths) });
      return diagnosticsOf(file);
    } catch (error) {
      const [range, severity] = [Range.create(0, 0, 0, 0), DiagnosticSeverity.Error];
      return [{ range, severity, source: "maestro", message: inWords(error) }];
    }
  }

  function publish(document: TextDocument): void {
    const { uri, version: edition } = document;
    void connection.sendDiagnostics({ uri, version: edition, diagnostics: diagnose(document) });
  }

  function followDisk(): void {
    const changed = documents.all().filter(({ uri }) => {
      const known = sources.get(uri);
      if (!known) return false;
      const { signature: before, paths } = known;
      return (known.signature = signatureOfAll(paths)) !== before;
    });
    changed.forEach(publish);
    if (changed.length > 0 && canRefreshLenses)
      connection.sendRequest(CodeLensRefreshRequest.type).catch(() => {});
  }

  const about =
    <Params extends { textDocument: { uri: string } }, Answer>(
      answer: (file: OpenFile, params: Params) => Answer,
    ) =>
    (params: Params) => {
      const file = opened(params.textDocument.uri);
      return file ? answer(file, params) : null;
    };

  connection.onInitialize(({ capabilities }) => {
    canRefreshLenses = !!capabilities.workspace?.codeLens?.refreshSupport;
    return {
      serverInfo: { name: "maestro", version },
      capabilities: {
        textDocumentSync: TextDocumentSyncKind.Incremental,
        documentSymbolProvider: true,
        codeLensProvider: {},
        hoverProvider: true,
        codeActionProvider: true,
        executeCommandProvider: { commands: [APPROVE, SUBMIT] },
      },
    };
  });
  documents.onDidChangeContent(({ document }) => publish(document));
  documents.onDidClose(({ document: { uri } }) => {
    sources.delete(uri);
    void connection.sendDiagnostics({ uri, diagnostics: [] });
  });
  connection.onDocumentSymbol(about(symbolsOf));
  connection.onCodeLens(about(lensesOf));
  connection.onHover(about((file, { position }) => hoverOf(file, position)));
  connection.onCodeAction(about((file, { range }) => actionsOf(file, range)));
  connection.onExecuteCommand(async ({ command, arguments: [uri] = [] }) => {
    const tell = (type: MessageType, message: string) =>
      connection.sendNotification(ShowMessageNotification.type, { type, message });
    try {
      const file = workspace.open(documents.get(uri));
      if (!file || ![APPROVE, SUBMIT].includes(command))
        throw new Refusal("USAGE", `${command} does not apply here.`, "Use a code action.");
      const all = documents.keys().flatMap((each) => opened(each) ?? []);
      await tell(MessageType.Info, await decide(command, file, all));
    } catch (error) {
      await tell(MessageType.Error, inWords(error));
    }
    return null;
  });

  documents.listen(connection);
  connection.listen();
  setInterval(followDisk, POLL_MS).unref();
}

const signatureOfAll = (paths: string[]) => paths.map(signatureOf).join();

function inWords(error: unknown): string {
  const { message, hint } = Refusal.from(error);
  return printable(`${message}\n${hint}`);
}
