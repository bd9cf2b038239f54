import {
  WorkbenchError,
  messageOf,
  type AfterWrite,
  type FileWrite,
  type Item,
  type PluginContext,
  type Remedy,
} from '../../src/api';
import { Citations, nameOf } from '../citations/contract';
import { Git } from '../git/contract';
import { CHECK_PREFIX, type ChecksFile, type Gate } from './config';
import { CHECKS_PATH, type CheckState } from './contract';
import { fingerprint, type Code } from './fingerprint';
import type { Passage, Records } from './records';
import type { CheckRunner } from './runner';
import { covers, enters, has, subjectIn, type Subject } from './subject';

export const MAX_NAMED = 5;

export interface OpenThread {
  /** Its item's key. */
  key: string;
  /** The start of its first comment. */
  title: string;
  /** A phrase, such as "on src/pay.ts". */
  place: string;
}

export interface Need {
  /** As the gate spells it. */
  name: string;
  met: boolean;
  detail: string;
  check?: CheckState;
  threads?: OpenThread[];
}

function someOf(names: readonly string[]): string {
  return (
    names.slice(0, MAX_NAMED).join(', ') +
    (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '')
  );
}

export function countThreads({ length }: readonly OpenThread[]): string {
  return `${length === 1 ? 'a review thread is' : `${length} review threads are`} unresolved`;
}

export function missingOf(needs: readonly Need[]): string[] {
  return needs.filter(({ met }) => !met).map(({ detail }) => detail);
}

/** Judges tasks and documents by the gates, and stands guard over every write. */
export class Gatekeeper {
  /** Reasons, by the item and status that a person is overriding at this moment. */
  private readonly overrides = new Map<string, string>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly config: ChecksFile,
    private readonly runner: CheckRunner,
    private readonly records: Records,
  ) {}

  async gatesOf(subject: Subject): Promise<Gate[]> {
    return (await this.config.rules()).gates.filter(
      gate => covers(gate, subject) && subject.statuses.includes(gate.status),
    );
  }

  /** Takes the code's fingerprint at most once. */
  codeNow(): () => Promise<Code> {
    let code: Promise<Code> | undefined;
    return () => (code ??= fingerprint(this.ctx));
  }

  async needsOf(subject: Subject, status: string, code = this.codeNow()): Promise<Need[]> {
    const gates = (await this.gatesOf(subject)).filter(gate => gate.status === status);
    const needs: Need[] = [];
    for (const name of new Set(gates.flatMap(gate => gate.require)))
      needs.push({
        name,
        ...(await this.judge(name, subject, code).catch(error => ({
          met: false,
          detail: `"${name}" cannot be judged: ${messageOf(error)}`,
        }))),
      });
    return needs;
  }

  /** Records are removed only once the write is in place: one that fails must not cost an override. */
  async guard({ path, movedTo, before, after }: FileWrite): Promise<AfterWrite | undefined> {
    if (!(movedTo ?? path).endsWith('.md') || !(await this.config.file.read()).exists) return;
    const [was, is] = await Promise.all([
      subjectIn(this.ctx, path, before),
      subjectIn(this.ctx, movedTo ?? path, after),
    ]);
    if (was && after === undefined) return () => this.forget(was);
    if (!is) return;
    const isSame = was?.status === is.status && was.claimed === is.claimed && was.type === is.type;
    // While the file is broken nobody can tell which statuses are gated, so only a new item may be written.
    const gates = isSame ? [] : await this.gatesOf(is).catch(error => (was ? Promise.reject(error) : []));
    // A closed task that is given a gated type comes before that gate too.
    const entered = gates.filter(gate => enters(was && covers(gate, was) ? was : undefined, is, gate.status));
    for (const status of new Set(entered.map(gate => gate.status)))
      await this.admit({ ...is, path: was?.path ?? is.path }, status);
    return async () => {
      if (was) await this.records.carry(was, is);
      for (const { status } of gates.filter(gate => has(was, gate.status) && !has(is, gate.status)))
        await this.records.setPassage(is, status, undefined);
    };
  }

  /** Records that the subject passes, or throws what is missing. */
  async admit(subject: Subject, status: string, code = this.codeNow()): Promise<string> {
    const needs = await this.needsOf(subject, status, code);
    const missing = missingOf(needs);
    const reason = this.overrides.get(`${nameOf(subject)} ${status}`);
    if (missing.length > 0 && reason === undefined) throw this.refusal(subject, status, needs);
    const passage: Passage = {
      at: new Date().toISOString(),
      by: await this.ctx.use(Git).userName(),
      met: needs.filter(({ met }) => met).map(({ name }) => name),
      code: needs.some(({ check, met }) => check && met) ? (await code()).hash : undefined,
      override: reason !== undefined && missing.length > 0 ? { reason, missing } : undefined,
    };
    return this.records.setPassage(subject, status, passage);
  }

  async overriding<T>(subject: Subject, status: string, reason: string, work: () => Promise<T>): Promise<T> {
    const key = `${nameOf(subject)} ${status}`;
    this.overrides.set(key, reason);
    return work().finally(() => this.overrides.delete(key));
  }

  /** A deleted document's number is given out again, and its record must not go with it. A twin keeps the record. */
  private async forget(subject: Subject): Promise<void> {
    const statuses = Object.keys(await this.records.passages(subject));
    if (statuses.length === 0) return;
    const isTwin = (item: Item): boolean => item.path !== subject.path && nameOf(item) === nameOf(subject);
    if ((await this.ctx.catalog.list(subject.kind)).some(isTwin)) return;
    for (const status of statuses) await this.records.setPassage(subject, status, undefined);
  }

  private refusal({ id }: Subject, status: string, needs: readonly Need[]): WorkbenchError {
    const unmet = needs.filter(({ met }) => !met);
    const check = unmet.find(need => need.check)?.check?.name;
    const thread = unmet.find(need => need.threads)?.threads?.[0];
    let remedy: Remedy | undefined;
    // An answer may change the code, so the threads come before the check.
    if (thread && this.ctx.project.host === 'editor')
      remedy = { label: 'Open Thread', action: 'gate.open-thread', input: { id: thread.key } };
    else if (check)
      remedy = { label: `Run "${check}"`, action: 'check.run', input: { name: check, for: id } };
    const hint = check && this.ctx.project.host === 'mcp' ? ` Run it with "vwb check run ${check}".` : '';
    return new WorkbenchError(
      'gate-refused',
      `${id} cannot become ${status} yet: ${missingOf(needs).join('; ')}.${hint}`,
      { remedy },
    );
  }

  private async judge(
    name: string,
    subject: Subject,
    code: () => Promise<Code>,
  ): Promise<Omit<Need, 'name'>> {
    if (name === 'checklist') {
      const { checklist } = await this.ctx.markdown.outline(subject.text);
      const open = checklist.filter(({ done }) => !done).map(({ line }) => String(line));
      if (open.length === 0)
        return {
          met: true,
          detail: checklist.length > 0 ? 'its checklist is ticked' : 'it has no checklist to tick',
        };
      return {
        met: false,
        detail: `its checklist has ${open.length} of ${checklist.length} unticked (line${open.length > 1 ? 's' : ''} ${someOf(open)})`,
      };
    }
    if (name === 'threads-resolved') return this.judgeThreads(subject);
    if (!name.startsWith(CHECK_PREFIX))
      throw new Error(`${CHECKS_PATH} requires it, and there is no such requirement`);
    const check = await this.runner.stateOf(await this.config.check(name.slice(CHECK_PREFIX.length)), code);
    return { met: check.state === 'passed', detail: `the check "${check.name}" ${check.summary}`, check };
  }

  private async judgeThreads({ kind, id, path }: Subject): Promise<Omit<Need, 'name'>> {
    const { catalog } = this.ctx;
    if (!catalog.kinds().includes('thread')) throw new Error('the plugin "review" is off');
    const broken = (await catalog.problems('thread')).find(({ severity }) => severity === 'error');
    if (broken) throw new Error(`${broken.path} cannot be read`);
    const unwritten: Item = {
      key: `${kind}:${id}`,
      kind,
      id,
      path,
      title: id,
      tags: [],
      links: [],
      files: [],
      line: 1,
      data: null,
    };
    const open = await this.ctx.use(Citations).openThreadsAbout((await catalog.at(path))[0] ?? unwritten);
    if (open.length === 0) return { met: true, detail: 'no review thread about it is open' };
    const threads = open.map(({ thread: { key, title, files } }) => ({
      key,
      title,
      place: `on ${files[0] ?? 'the whole review'}`,
    }));
    // An agent answers a thread by its id, which tells a person nothing.
    const idOf = (key: string): string => (this.ctx.project.host === 'mcp' ? `, ${key}` : '');
    const named = someOf(threads.map(({ key, title, place }) => `"${title}" ${place}${idOf(key)}`));
    return { met: false, detail: `${countThreads(threads)} (${named})`, threads };
  }
}
