import {
  WorkbenchError,
  codeOf,
  messageOf,
  problemFrom,
  type ActionCall,
  type Disposable,
  type Fence,
  type PluginContext,
  type Problem,
} from '../../src/api';
import type { FenceRule, Fix, Report, Rule, ValidationService } from './contract';
import { fenceFaults } from './fences';

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

const keyOf = ({ path, line, message }: Problem): string => `${path}:${line}:${message}`;

interface Failure {
  rule: Rule;
  error: unknown;
}

/** A rule that only tripped over a broken file adds nothing to that file's own problem. */
function problemsOf(failures: readonly Failure[], found: readonly Problem[]): Problem[] {
  const known = new Set(failures.length > 0 ? found.map(keyOf) : []);
  const isKnown = (error: unknown): boolean =>
    error instanceof WorkbenchError && known.has(keyOf(problemFrom(error, error.details.path ?? '')));
  return failures
    .filter(({ error }) => !isKnown(error))
    .map(({ rule, error }) => ({
      path: '.vector/workbench.yaml',
      line: 1,
      rule: 'rule-failed',
      severity: 'error',
      message: `The rule "${rule.id}" failed: ${messageOf(error)}`,
    }));
}

function inStableOrder(problems: readonly Problem[]): Problem[] {
  const unique = new Map(
    problems.map(({ path, line, rule, severity, message }) => [
      `${path}:${line}:${severity}:${message}`,
      { path, line, rule, severity, message },
    ]),
  );
  return [...unique.values()].sort(
    (a, b) =>
      compare(a.path, b.path) || a.line - b.line || compare(a.rule, b.rule) || compare(a.message, b.message),
  );
}

export class Validator implements ValidationService {
  private readonly rules = new Set<Rule>();
  private readonly fenceRules = new Set<FenceRule>();
  /** What we put in Problems ourselves, which must not come back as a finding. */
  private readonly published = new WeakSet<Problem>();
  private readonly takenOver = new Set<Pick<Problem, 'path' | 'rule'>>();
  private findings: Problem[] = [];

  constructor(private readonly ctx: PluginContext) {}

  addRule(rule: Rule): Disposable {
    this.rules.add(rule);
    return { dispose: () => this.rules.delete(rule) };
  }

  addFenceRule(rule: FenceRule): Disposable {
    this.fenceRules.add(rule);
    return { dispose: () => this.fenceRules.delete(rule) };
  }

  checkFence(path: string, fence: Pick<Fence, 'language' | 'line' | 'body'>): Promise<Problem[]> {
    return fenceFaults(this.fenceRules, path, fence);
  }

  takeOver(path: string, rule: string): Disposable {
    const claim = { path, rule };
    this.takenOver.add(claim);
    this.show();
    return {
      dispose: () => {
        if (this.takenOver.delete(claim) && !this.ctx.signal.aborted) this.show();
      },
    };
  }

  async run(fix: boolean, call: ActionCall): Promise<Report> {
    const { ctx } = this;
    await ctx.demand('validation');
    const rules = [...this.rules].sort((a, b) => compare(a.id, b.id));
    const failures: Failure[] = [];
    const attempt = async <T>(rule: Rule, work: () => T[] | Promise<T[]> | undefined): Promise<T[]> => {
      call.signal.throwIfAborted();
      try {
        return (await work()) ?? [];
      } catch (error) {
        if (call.signal.aborted || codeOf(error) === 'cancelled') throw error;
        failures.push({ rule, error });
        return [];
      }
    };

    const fixes: Fix[][] = [];
    for (const rule of fix ? rules : []) {
      call.progress('Repairing');
      fixes.push(await attempt(rule, () => rule.repair?.(call)));
    }
    call.progress('Reading the project');
    const found = [await ctx.catalog.problems()];
    for (const rule of rules) found.push(await attempt(rule, () => rule.check(call)));
    found.push((await ctx.problems.current()).filter(problem => !this.published.has(problem)));
    found.push(
      problemsOf(
        failures,
        found.flat().filter(({ severity }) => severity === 'error'),
      ),
    );
    return { problems: inStableOrder(found.flat()), ...(fix && { fixes: fixes.flat() }) };
  }

  /** Shows in Problems those findings that do not get there by themselves, and so would outlive their cause. */
  async publish({ problems }: Report): Promise<void> {
    const current = (await this.ctx.problems.current()).filter(problem => !this.published.has(problem));
    const live = new Set([...current, ...(await this.ctx.catalog.problems())].map(keyOf));
    this.findings = problems.filter(problem => !live.has(keyOf(problem)));
    for (const problem of this.findings) this.published.add(problem);
    this.show();
  }

  private show(): void {
    const claims = [...this.takenOver];
    this.ctx.problems.set(
      'findings',
      this.findings.filter(
        ({ path, rule }) => !claims.some(claim => claim.path === path && claim.rule === rule),
      ),
    );
  }
}
