import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { WorkbenchError, decodeText, messageOf, type ActionCall, type PluginContext } from '../../src/api';
import { Git } from '../git/contract';
import type { Check } from './config';
import type { CheckState, Evidence } from './contract';
import { fingerprint, type Code } from './fingerprint';
import type { Records } from './records';

const KEPT_OUTPUT = 16 * 1024;

export interface CheckResult extends Evidence {
  passed: boolean;
  /** The record's file. */
  path: string;
  /** The end of it. It may hold secrets, so it is not in the record. */
  output: string;
  /** With the status `changed`, some of the files that did. */
  changed?: string[];
}

export function summaryOf({ status, exitCode, seconds }: Evidence): string {
  return (
    {
      passed: 'passed on this code',
      failed: `failed on this code${exitCode === null ? '' : `, with exit code ${exitCode}`}`,
      'timed-out': `was stopped after ${seconds} s, its time limit`,
      changed: 'proves nothing, because the code changed while it ran',
    }[status] ?? 'has a record that cannot be read'
  );
}

function differences(a: Code, b: Code): string[] {
  const paths = new Set([...a.contents.keys(), ...b.contents.keys()]);
  return [...paths].filter(path => a.contents.get(path) !== b.contents.get(path)).slice(0, 10);
}

export class CheckRunner {
  private readonly running = new Set<string>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly records: Records,
  ) {}

  async stateOf({ name, run: command }: Check, code: () => Promise<Code>): Promise<CheckState> {
    const as = (state: CheckState['state'], summary: string): CheckState => ({
      name,
      state,
      summary,
      command,
    });
    if (this.running.has(name)) return as('running', 'is running');
    try {
      if (!(await this.records.hasResults(name))) return as('never', 'has not run');
      const evidence = await this.records.result(name, (await code()).hash);
      if (!evidence) return as('stale', 'has not run since the code changed');
      if (evidence.command !== command) return as('stale', 'has not run since its command changed');
      return as(evidence.status, summaryOf(evidence));
    } catch (error) {
      return as('unknown', `cannot be evaluated: ${messageOf(error)}`);
    }
  }

  async run(check: Check, item: string | undefined, call: ActionCall): Promise<CheckResult> {
    const { ctx, running } = this;
    await ctx.approvals.allowRun(`the check "${check.name}"`, check.run);
    if (running.has(check.name))
      throw new WorkbenchError('busy', `The check "${check.name}" is running already.`);
    running.add(check.name);
    ctx.pages.refresh();
    try {
      return await this.runOnce(check, item, call);
    } finally {
      running.delete(check.name);
      ctx.pages.refresh();
    }
  }

  output(name: string): Promise<string> {
    return readFile(this.outputFile(name))
      .then(decodeText)
      .catch(() => `The check "${name}" has not run on this machine.`);
  }

  private async runOnce(
    check: Check,
    item: string | undefined,
    { signal, progress }: ActionCall,
  ): Promise<CheckResult> {
    const { ctx } = this;
    progress(`${check.name}: ${check.run}`);
    const before = await fingerprint(ctx);
    const start = Date.now();
    let output = '';
    const { outcome, exitCode = null } = await ctx.programs.run({
      argv: check.run,
      signal: AbortSignal.any([signal, ctx.signal]),
      timeoutMs: check.timeout * 1000,
      maxOutputBytes: 1,
      onOutput: text => (output = (output + text).slice(-KEPT_OUTPUT)),
    });
    if (outcome === 'cancelled')
      throw new WorkbenchError('cancelled', 'The check was cancelled, and nothing is recorded.');
    const seconds = Math.round((Date.now() - start) / 100) / 10;
    const changed = outcome === 'completed' ? differences(before, await fingerprint(ctx)) : [];
    const evidence: Evidence = {
      check: check.name,
      status: outcome !== 'completed' ? outcome : changed.length > 0 ? 'changed' : 'passed',
      exitCode,
      command: check.run,
      code: before.hash,
      at: new Date().toISOString(),
      seconds,
      by: await ctx.use(Git).userName(),
      for: item,
    };
    const path = await this.records.addResult(evidence);
    output = stripVTControlCharacters(output);
    await Promise.all([this.keepOutput(check.name, output), this.dropEarlier(check.name, path)]).catch(
      error => ctx.log.warn(`After the check "${check.name}": ${messageOf(error)}`),
    );
    return {
      ...evidence,
      passed: evidence.status === 'passed',
      path,
      output,
      ...(changed.length > 0 && { changed }),
    };
  }

  /** Only results that were never committed go. Removing a committed one on two branches would make them conflict. */
  private async dropEarlier(name: string, latest: string): Promise<void> {
    const untracked = await this.ctx
      .use(Git)
      .run(['ls-files', '-z', '--others', '--', this.records.folderOf(name)])
      .catch(() => '');
    const earlier = String(untracked)
      .split('\0')
      .filter(path => /\/[0-9a-f]+\.json$/.test(path) && path !== latest);
    if (earlier.length > 0)
      await this.ctx.files.edit(earlier.map(path => ({ path, change: () => undefined })));
  }

  private async keepOutput(name: string, output: string): Promise<void> {
    try {
      await mkdir(dirname(this.outputFile(name)), { recursive: true });
      await writeFile(this.outputFile(name), output, { mode: 0o600 });
    } catch (error) {
      // The result counts even if the cache cannot hold its output.
      this.ctx.log.warn(`The output of "${name}" was not kept: ${messageOf(error)}`);
    }
  }

  private outputFile(name: string): string {
    return join(this.ctx.project.cacheFolder, 'checks', `${name}.log`);
  }
}
