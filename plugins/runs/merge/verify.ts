// Runs the checks on a run's merged result and completes its task there. It goes through our own command line in the
// worktree, so every guard of the project applies as it does for a person.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { WorkbenchError, codeOf, isRecord, messageOf, type Item } from '../../../src/api';
import { CHECKS_PATH, type CheckState } from '../../gates/contract';
import { progressOf, type Lease, type RunRecord } from '../../run-records/contract';
import type { MergeOptions } from '../contract';
import { reversed, writeFiles } from '../git/working-files';
import { topOf } from '../git/worktree';
import { ownCommand } from '../launch';
import { variablesOf, type Parts } from '../parts';
import { followTask } from './task';

/** A run is verified by these files as the base has them, whatever it did to them. */
export const RULES = [CHECKS_PATH, '.vector/workbench.yaml'];

/** As the command line prints one. */
const WARNING = /(?<=^warning: ).+/gm;

type Standings = { needs: { check?: CheckState }[] }[];

/** A refusal with more to tell the agent than fits a message. */
export class CheckFailure extends WorkbenchError {
  constructor(
    reason: string,
    readonly output: string,
  ) {
    super('check-failed', reason);
  }
}

export async function putRulesBack(parts: Parts, run: RunRecord, paths: readonly string[]): Promise<void> {
  const { git } = parts;
  const changes = await git.changes(run.start ?? '', `refs/heads/${run.branch}`);
  await writeFiles(
    git,
    topOf(parts, run.folder),
    changes.filter(({ path }) => paths.includes(path)),
  );
}

class Verifier {
  private readonly warnings = new Set<string>();

  constructor(
    private readonly parts: Parts,
    private readonly run: RunRecord,
    private readonly options: MergeOptions,
  ) {}

  /** Returns the files that hold the checks' results. */
  async verify(): Promise<string[]> {
    const task = this.run.isTask ? this.run.subject : undefined;
    const hasRules = existsSync(join(this.run.folder, CHECKS_PATH));
    const checks = hasRules
      ? (task && (await this.checksOfGate(task))) || (await this.query<CheckState[]>('check', 'list')) || []
      : [];
    const results: string[] = [];
    for (const check of new Map(checks.map(check => [check.name, check])).values())
      results.push(await this.runCheck(check));
    if (task) await this.setStatus(task, 'done');
    if (task && !hasRules && this.warnings.size === 0) await this.noteUnreadGates(task);
    await this.completeContainers();
    await this.passOnWarnings();
    return results;
  }

  show(name: string): Promise<Item> {
    return this.command<Item>('item', 'show', name);
  }

  /** If the agent completed the task itself, our write changed nothing, and so did not warn of a misnamed file. */
  private async noteUnreadGates(task: string): Promise<void> {
    await this.query('gate', 'show', task).catch((error: unknown) => {
      if (codeOf(error) !== 'checks-config') throw error;
      this.warnings.add(`No gate was applied to ${this.run.item}. ${messageOf(error)}`);
    });
  }

  /** Nobody may be watching this process, so they stay with the run, and the merge of a work repeats those of its tasks. */
  private async passOnWarnings(): Promise<void> {
    const { ctx, records } = this.parts;
    const { id, partOf } = this.run;
    const notes = [...this.warnings].map(text => ({ type: 'note' as const, text }));
    for (const run of partOf ? [id, partOf] : [id]) records.log(run, notes);
    const ofTasks = progressOf(records, this.run).flatMap(({ status, warnings = [] }) =>
      status === 'merged' ? warnings : [],
    );
    const warnings = [...new Set([...ofTasks, ...this.warnings])];
    if (warnings.length > 0 || this.run.warnings)
      await records.update(id, { warnings: warnings.length > 0 ? warnings : undefined });
    // After a burst of notifications the editor hides the next, which is the merge's outcome.
    const isBurst = ctx.project.host === 'editor' && warnings.length > 1;
    const told = isBurst ? [`${warnings[0]} The run's page has all ${warnings.length} warnings.`] : warnings;
    for (const warning of told) ctx.ui.notify('warning', warning);
  }

  private async setStatus(task: string, phase: string): Promise<void> {
    await this.query('item', 'status', task, phase).catch((error: unknown) => {
      if (codeOf(error) !== 'ambiguous') throw error;
      const reason = `Several tasks now have the id ${this.run.item}. Give each its own, commit that, and merge again.`;
      throw new WorkbenchError('ambiguous', reason);
    });
  }

  /** An epic whose gate asks for more, such as a checklist of its own, stays open. */
  private async completeContainers(): Promise<void> {
    const { records } = this.parts;
    const merged = new Set(
      progressOf(records, this.run).flatMap(({ id, status }) => (status === 'merged' ? [id] : [])),
    );
    for (const { key, tasks } of this.run.work?.containers ?? [])
      if (tasks.every(task => merged.has(task)))
        await this.query('item', 'status', key, 'done').catch((error: unknown) => {
          if (codeOf(error) === 'cancelled') throw error;
          records.log(this.run.id, [{ type: 'note', text: messageOf(error) }]);
        });
  }

  /** Undefined if no gate covers the task. */
  private async checksOfGate(task: string): Promise<CheckState[] | undefined> {
    const show = async (): Promise<Standings> => (await this.query<Standings>('gate', 'show', task)) ?? [];
    const [{ phase }, first] = await Promise.all([this.show(task), show()]);
    let standings = first;
    if (standings.length === 0) return undefined;
    if (phase === 'done') {
      // What the agent completed passed on other code, if it passed at all.
      await this.setStatus(task, 'open');
      standings = await show();
    }
    return standings.flatMap(({ needs }) => needs.flatMap(({ check }) => check ?? []));
  }

  private async runCheck({ name, command }: CheckState): Promise<string> {
    const { ctx, records } = this.parts;
    await ctx.approvals.allowRun(`the check "${name}"`, command);
    this.options.progress?.(`Running the check "${name}"`);
    const forTask = this.run.isTask ? ['--for', this.run.subject ?? ''] : [];
    type Result = {
      status: string;
      exitCode: number | null;
      path: string;
      output: string;
      changed?: string[];
    };
    const {
      status,
      exitCode,
      path,
      output,
      changed = [],
    } = await this.command<Result>('check', 'run', name, ...forTask);
    const phrases: Record<string, string> = {
      passed: 'passed',
      'timed-out': 'timed out',
      changed: `changed ${changed.join(', ')}, which git should ignore,`,
    };
    const verdict = `The check "${name}" ${phrases[status] ?? `failed with exit code ${exitCode}`}${this.run.base ? ' on the merged result' : ''}.`;
    records.log(this.run.id, [{ type: 'note', text: verdict }]);
    if (status === 'passed') return path;
    records.log(this.run.id, [{ type: 'output', stream: 'stdout', text: output }]);
    throw new CheckFailure(verdict, `Its command is \`${command}\`. The end of its output:\n\n${output}`);
  }

  /** Undefined where the project has no gates, or the item no status that we can write. */
  private query<Result>(...args: string[]): Promise<Result | undefined> {
    return this.command<Result>(...args).catch((error: unknown) => {
      if (error instanceof WorkbenchError && ['plugin-off', 'no-status'].includes(error.code))
        return undefined;
      throw error;
    });
  }

  private async command<Result>(...args: string[]): Promise<Result> {
    const command = ownCommand(this.parts, this.run.folder, ['--json', ...args]);
    const { outcome, stdout, stderr } = await this.parts.ctx.programs.run({
      ...command,
      env: { ...command.env, ...variablesOf(this.run) },
      signal: this.options.signal,
      maxOutputBytes: 32 * 2 ** 20,
    });
    if (outcome === 'cancelled') throw new WorkbenchError('cancelled', 'Cancelled.');
    if (stdout === '')
      throw new WorkbenchError('io', `"vwb ${args.join(' ')}" failed in the worktree: ${stderr.trim()}`);
    const result: unknown = JSON.parse(stdout);
    if (!isRecord(result) || !isRecord(result.error)) {
      if (args[0] === 'item' && args[1] === 'status')
        for (const [warning] of stderr.matchAll(WARNING)) this.warnings.add(warning);
      return result as Result;
    }
    // A further line would be a command, meant for that folder.
    throw new WorkbenchError(String(result.error.code), String(result.error.message).split('\n')[0] ?? '');
  }
}

export function verifyInPlace(parts: Parts, run: RunRecord, options: MergeOptions): Promise<string[]> {
  return new Verifier(parts, run, options).verify();
}

/** The run's work must be committed to its branch. Returns the project paths of the checks' results. */
export async function verify(parts: Parts, lease: Lease, options: MergeOptions): Promise<string[]> {
  const { git } = parts;
  const task = await followTask(parts, lease.run, name => new Verifier(parts, lease.run, options).show(name));
  if (task.item !== lease.run.item) await lease.update(task);
  const { run } = lease;
  const changes = await git.changes(run.start ?? '', `refs/heads/${run.branch}`);
  const rules = changes.filter(({ path }) => RULES.some(rule => git.prefix + rule === path));
  const paths = rules.map(({ path }) => path);
  if (rules.length === 0) return new Verifier(parts, run, options).verify();
  await lease.update({ pending: { step: 'verify', paths } });
  await writeFiles(git, topOf(parts, run.folder), rules.map(reversed));
  const results = await new Verifier(parts, run, options).verify();
  await putRulesBack(parts, run, paths);
  await lease.update({ pending: undefined });
  return results;
}
