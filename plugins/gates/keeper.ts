import {
  WorkbenchError,
  type AfterWrite,
  type FileWrite,
  type Item,
  type PluginContext,
  type Remedy,
} from '../../src/api';
import { nameOf } from '../citations/contract';
import { Git } from '../git/contract';
import type { ChecksFile } from './config';
import { fingerprint, type Code } from './fingerprint';
import type { Passage, Records } from './records';
import { missingOf, type Need, type Requirements } from './requirements';
import {
  counterpart,
  covers,
  enters,
  gatesFor,
  has,
  subjectsIn,
  type OwnGate,
  type Subject,
} from './subject';
import { TYPO_NEED, mistypedGatesFor, unreadFiles } from './typos';
import { unappliedWarning } from './unapplied';

/** A refused write does not happen, so its refusal must point at the file as it is. */
function placedAs(was: Subject, is: Subject): Subject {
  const old = was.checklist?.length === is.checklist?.length ? was.checklist : undefined;
  const checklist = is.checklist?.map((box, index) => ({ ...box, line: old?.[index]?.line ?? box.line }));
  return { ...is, path: was.path, checklist };
}

/** Checks items against the gates, before every write. */
export class Gatekeeper {
  /** Reasons, by the item and status that a person is overriding at this moment. */
  private readonly overrides = new Map<string, string>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly config: ChecksFile,
    private readonly requirements: Requirements,
    private readonly records: Records,
  ) {}

  async gatesOf(subject: Subject): Promise<OwnGate[]> {
    const { gates } = await this.config.rules();
    return [
      ...gatesFor(gates, subject, subject.statuses),
      ...(await mistypedGatesFor(this.ctx, this.config, subject)),
    ];
  }

  /** Takes the code's fingerprint at most once. */
  codeNow(): () => Promise<Code> {
    let code: Promise<Code> | undefined;
    return () => (code ??= fingerprint(this.ctx));
  }

  async needsOf(subject: Subject, status: string, code = this.codeNow()): Promise<Need[]> {
    const gates = (await this.gatesOf(subject)).filter(gate => gate.status === status);
    const needs: Need[] = gates.flatMap(({ typo }) =>
      typo ? [{ name: TYPO_NEED, met: false, detail: typo }] : [],
    );
    for (const name of new Set(gates.flatMap(gate => gate.require)))
      needs.push(await this.requirements.check(name, subject, code));
    return needs;
  }

  /** Records are removed only once the write is in place: one that fails must not cost an override. */
  async guard({ path, movedTo, before, after }: FileWrite): Promise<AfterWrite | undefined> {
    const { exists } = await this.config.file.read();
    if (!exists && (await unreadFiles(this.ctx, this.config)).length === 0) return;
    const [were, are] = await Promise.all([
      subjectsIn(this.ctx, path, before),
      subjectsIn(this.ctx, movedTo ?? path, after),
    ]);
    const afterwards = after === undefined ? were.map(was => () => this.forget(was)) : [];
    for (const is of are) afterwards.push(await this.guardOne(counterpart(is, were, are), is));
    return async () => {
      for (const work of afterwards) await work();
    };
  }

  private async guardOne(was: Subject | undefined, is: Subject): Promise<AfterWrite> {
    const isSame = was?.status === is.status && was.claimed === is.claimed && was.type === is.type;
    // While the file is broken, nobody can tell what it asks of finished work.
    if (!isSame && is.phase === 'done' && is.role === 'task') await this.config.refuseIfBroken();
    const gates = isSame ? [] : await this.gatesOf(is).catch(error => (was ? Promise.reject(error) : []));
    // A closed task that is given a gated type comes before that gate too.
    const entered = gates.filter(gate => enters(was && covers(gate, was) ? was : undefined, is, gate.status));
    for (const status of new Set(entered.map(gate => gate.status)))
      await this.admit(was ? placedAs(was, is) : is, status);
    const warning = was?.status !== is.status && (await unappliedWarning(this.ctx, this.config, is));
    return async () => {
      if (warning) this.ctx.ui.notify('warning', warning);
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

  /** A new document may be given a deleted one's number by hand, and must not get its record. A twin keeps the record. */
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
}
