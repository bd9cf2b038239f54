// What the command line and the MCP server have in common: a plain process in some folder.
import { Console } from 'node:console';
import { resolve } from 'node:path';
import { inspect } from 'node:util';
import { Subject, config } from 'rxjs';
import type { Log, Project, Ui } from '../api';
import type { Host } from '../core/host';
import { loadBuiltIns } from '../core/plugins/built-ins';
import { describeProject, findProjectRoot, projectMarkers } from '../core/project';
import { Workbench } from '../core/workbench';
import { printable } from './text-style';

export interface ProcessOptions {
  host: Project['host'];
  installFolder: string;
  root: string | undefined;
  allowPlugins: boolean;
  listsFailures: Host['listsFailures'];
  ui: Ui;
}

export function writeError(line: string): void {
  process.stderr.write(`${process.stderr.isTTY ? printable(line) : line}\n`);
}

/** The warnings and errors that {@link unattendedUi} has told. */
export const warnings$ = new Subject<string>();

/** Tells what happens on standard error, and asks nothing. */
export const unattendedUi: Ui = {
  canAsk: false,
  notify(level, message) {
    const line = level === 'info' ? message : `${level}: ${message}`;
    writeError(line);
    if (level !== 'info') warnings$.next(line);
  },
  confirm: async () => false,
  pick: async () => undefined,
  input: async () => undefined,
  openPage: async () => {},
  openSource: async () => {},
  showText: async (_name, text) => writeError(text),
};

function standardErrorLog(): Log {
  const verbose = process.env.VECTOR_WORKBENCH_DEBUG ? writeError : (): void => {};
  return { debug: verbose, info: verbose, warn: writeError, error: writeError };
}

export function openInProcess({
  host,
  installFolder,
  root,
  ui,
  allowPlugins,
  listsFailures,
}: ProcessOptions): Promise<Workbench> {
  // Standard output carries results or the protocol, so whatever a plugin prints must go elsewhere.
  globalThis.console = new Console(process.stderr);
  // A plugin's event handler or timer that throws, or a promise that it drops, must not end the process.
  const report = (error: unknown): void =>
    writeError(`warning: a plugin failed: ${error instanceof Error ? error.stack : String(error)}`);
  config.onUnhandledError = report;
  process.on('unhandledRejection', report);
  process.on('uncaughtException', error => {
    // Only a team plugin's code is loaded by URL. Any other fault may have left the process in a bad state.
    if (/file:.*\/(plugins|vwb-plugin-\w+)\/[\w-]+-[0-9a-f]{16}\//.test(error?.stack ?? ''))
      return report(error);
    writeError(inspect(error));
    process.exit(1);
  });
  const builtIns = loadBuiltIns(installFolder);
  const markers = projectMarkers(builtIns.map(({ manifest }) => manifest));
  const folder = root === undefined ? findProjectRoot(process.cwd(), markers) : resolve(root);
  const project = describeProject(folder, { host, installFolder, isTrusted: () => true });
  return Workbench.open({ project, ui, builtIns, allowPlugins, listsFailures, log: standardErrorLog() });
}
