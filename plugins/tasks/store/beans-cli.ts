import { join, resolve } from 'node:path';
import { WorkbenchError, codeOf, isRecord, messageOf, type PluginContext } from '../../../src/api';
import type { TaskSettings } from '../settings';
import { CONFIG_PATH } from './config';
import type { TaskFolder } from './folder';

export const CLI_APPROVAL = 'tasks cliPath';

const CODES: Record<string, string> = {
  NOT_FOUND: 'not-found',
  CONFLICT: 'conflict',
  INVALID_STATUS: 'invalid-value',
  VALIDATION_ERROR: 'invalid-value',
};

function failureOf(stdout: string, stderr: string): WorkbenchError {
  try {
    const reply: unknown = JSON.parse(stdout);
    if (isRecord(reply) && typeof reply.error === 'string')
      return new WorkbenchError(CODES[String(reply.code)] ?? 'cli-failed', `Beans refused: ${reply.error}`);
  } catch {
    // Several of its failures print no JSON.
  }
  const reason = /^Error: (.*)/m.exec(stderr)?.[1] ?? (stderr.trim().split('\n')[0] || 'it gave no reason');
  return new WorkbenchError('cli-failed', `Beans failed: ${reason}`);
}

/** Runs an installed Beans program, without a shell. */
export class BeansCli {
  constructor(
    private readonly ctx: PluginContext<TaskSettings>,
    private readonly folder: TaskFolder,
  ) {}

  async run([command = '', ...rest]: readonly string[], stdin = ''): Promise<unknown> {
    const { project, files } = this.ctx;
    const program = await this.program();
    const args = [
      command,
      '--json',
      `--beans-path=${await files.absolute((await this.folder.config()).folder)}`,
      ...((await files.kind(CONFIG_PATH)) ? [`--config=${join(project.root, CONFIG_PATH)}`] : []),
      ...rest,
    ];
    this.ctx.log.debug(`Running ${program} ${command}`);
    const output = await this.start(program, args, stdin);
    try {
      return JSON.parse(output);
    } catch (error) {
      throw new WorkbenchError(
        'cli-parse',
        `Beans answered "${command}" with invalid JSON: ${messageOf(error)}`,
      );
    }
  }

  /** The repository may name any program here, and even reading a task would start it. */
  private async program(): Promise<string> {
    const { project, approvals, settings } = this.ctx;
    const { cliPath } = settings;
    if (!project.isTrusted())
      throw new WorkbenchError(
        'untrusted',
        'Beans does not run in Restricted Mode. Trust this workspace first.',
      );
    if (cliPath !== 'beans' && !(await approvals.has(CLI_APPROVAL, cliPath))) {
      throw new WorkbenchError(
        'unapproved',
        `The setting "cliPath" names ${cliPath}. Approve it once to run it.`,
        {
          remedy: { label: 'Approve Program', action: 'task.approve-cli' },
        },
      );
    }
    return /[\\/]/.test(cliPath) ? resolve(project.root, cliPath) : cliPath;
  }

  private async start(program: string, args: string[], input: string): Promise<string> {
    const { programs, settings, signal } = this.ctx;
    const { outcome, stdout, stderr } = await programs
      .capture({ argv: [program, ...args], input, signal, timeoutMs: settings.cliTimeout * 1000 })
      .catch((error: Error) => {
        if (codeOf(error.cause) !== 'ENOENT')
          throw new WorkbenchError('cli-failed', `Beans could not run: ${error.message}`);
        const reason = `The Beans program "${program}" was not found. Install it, or set "store: files".`;
        throw new WorkbenchError('cli-not-found', reason);
      });
    if (outcome === 'completed') return String(stdout);
    if (outcome !== 'timed-out') throw failureOf(String(stdout), stderr);
    const late = `Beans took over ${settings.cliTimeout} s and was stopped. Raise "cliTimeout" to wait longer.`;
    throw new WorkbenchError('cli-timeout', late);
  }
}
