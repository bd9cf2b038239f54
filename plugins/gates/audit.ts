import {
  didYouMean,
  messageOf,
  parseYaml,
  readFrontmatter,
  type Item,
  type PluginContext,
  type Problem,
} from '../../src/api';
import { Citations, type History } from '../citations/contract';
import { DOCUMENT_KIND, Documents } from '../documents/contract';
import { Git } from '../git/contract';
import { Tasks } from '../tasks/contract';
import type { Rule } from '../validation/contract';
import type { ChecksFile, Gate } from './config';
import { CHECKS_PATH } from './contract';
import { missingOf, type Gatekeeper } from './keeper';
import type { Records } from './records';
import { covers, has, subjectIn, type Subject } from './subject';

interface Parts {
  config: ChecksFile;
  keeper: Gatekeeper;
  records: Records;
}

/** A gate that no item can ever meet would pass for a gate that works. */
async function idleGates(ctx: PluginContext, gates: readonly Gate[]): Promise<Problem[]> {
  const { types = [] } = (await ctx.useOptional(Documents)?.config()) ?? {};
  const taskStatuses = (await ctx.useOptional(Tasks)?.statuses()) ?? [];
  const { lineOf } = parseYaml(await ctx.files.read(CHECKS_PATH));
  return gates.flatMap((gate, index): Problem[] => {
    const statuses = [
      ...(gate.kind === 'task' ? taskStatuses : []),
      ...types.flatMap(type => (covers(gate, { kind: DOCUMENT_KIND, type: type.name }) ? type.statuses : [])),
    ];
    if (statuses.includes(gate.status)) return [];
    const kinds = ['task', DOCUMENT_KIND, ...types.map(({ name }) => name)];
    const message =
      statuses.length === 0
        ? `This gate guards nothing: no "${gate.type ?? gate.kind}" has a status.${didYouMean(gate.type ?? gate.kind, kinds)}`
        : `This gate guards nothing: "${gate.status}" is not one of ${[...new Set(statuses)].join(', ')}.${didYouMean(gate.status, statuses)}`;
    return [
      { path: CHECKS_PATH, line: lineOf(['gates', index]), rule: 'gate-config', severity: 'error', message },
    ];
  });
}

/** The items that have a gated status, have no record of passing, and did not have it before the gate's day. */
class Audit {
  private past: Promise<{ history: History; isUncommitted(path: string): boolean } | undefined> | undefined;

  constructor(
    private readonly ctx: PluginContext,
    private readonly records: Records,
  ) {}

  async unproven(gates: readonly Gate[]): Promise<{ subject: Subject; status: string }[]> {
    const { catalog, files } = this.ctx;
    const found = new Map<string, { subject: Subject; status: string }>();
    for (const item of [
      ...(await catalog.list<{ type: string }>('task')),
      ...(await catalog.list<{ type: string }>(DOCUMENT_KIND)),
    ]) {
      for (const gate of gates) {
        if (item.status !== gate.status || !covers(gate, { kind: item.kind, type: item.data.type })) continue;
        if (
          (await this.isUntouchedSince(item, gate)) ||
          Object.hasOwn(await this.records.passages(item), gate.status)
        )
          continue;
        const subject = await subjectIn(
          this.ctx,
          item.path,
          await files.read(item.path).catch(() => undefined),
        );
        if (subject && !(gate.since && (await this.timeOfClosing(subject)) < Date.parse(gate.since)))
          found.set(item.path, { subject, status: gate.status });
      }
    }
    return [...found.values()];
  }

  private async isUntouchedSince({ path }: Item, { since }: Gate): Promise<boolean> {
    const past = since === undefined ? undefined : await this.readPast();
    const time = past?.history.lineageOf(path).at(-1)?.commit.time;
    return time !== undefined && time < Date.parse(since ?? '') && !past?.isUncommitted(path);
  }

  /** A direct edit need not touch the item's own dates, so they count only where git never saw it open. */
  private async timeOfClosing(subject: Subject): Promise<number> {
    const versions = (await this.readPast())?.history.lineageOf(subject.path) ?? [];
    const blobs = await this.ctx.use(Git).blobs(versions.flatMap(({ blob }) => blob ?? []));
    let time = Date.now();
    for (const { path, blob, commit } of versions.toReversed()) {
      if (!has(await subjectIn(this.ctx, path, blobs.get(blob ?? '')?.toString()), subject.status))
        return time;
      time = commit.time;
    }
    return Math.min(time, Date.parse(subject.dated) || time);
  }

  private readPast(): NonNullable<Audit['past']> {
    const citations = this.ctx.use(Citations);
    return (this.past ??= citations
      .history()
      .then(async history => ({ history, isUncommitted: await citations.uncommitted(history) }))
      .catch(() => undefined));
  }
}

export function gateRule(ctx: PluginContext, { config, keeper, records }: Parts): Rule {
  const gatesNow = async (): Promise<Gate[]> => {
    const { exists, broken, value } = await config.file.read();
    return (exists && !broken && value?.gates) || [];
  };
  return {
    id: 'gates',
    async check() {
      const gates = await gatesNow();
      if (gates.length === 0) return [];
      const code = keeper.codeNow();
      const problems = await idleGates(ctx, gates);
      for (const { subject, status } of await new Audit(ctx, records).unproven(gates)) {
        const missing = missingOf(await keeper.needsOf(subject, status, code));
        const advice =
          missing.length > 0
            ? `${missing.join('; ')}. Meet that, reopen it, or use "gate override". If it is older than the gate, give the gate a "since".`
            : 'it meets the gate now, which "validate --fix" records.';
        problems.push({
          path: subject.path,
          line: readFrontmatter(subject.text)?.lineOf(['status']) ?? 1,
          rule: 'gate',
          severity: missing.length > 0 ? 'error' : 'warning',
          message: `${subject.id} became ${status} without passing its gate: ${advice}`,
        });
      }
      return problems;
    },
    async repair() {
      const code = keeper.codeNow();
      const fixes = [];
      for (const { subject, status } of await new Audit(ctx, records).unproven(await gatesNow())) {
        const path = await keeper
          .admit(subject, status, code)
          .catch(error => void ctx.log.debug(messageOf(error)));
        if (path)
          fixes.push({ path, type: 'record_gate', detail: `Recorded that ${subject.id} meets its gate` });
      }
      return fixes;
    },
  };
}
