import {
  didYouMean,
  messageOf,
  parseYaml,
  readFrontmatter,
  type PluginContext,
  type Problem,
} from '../../src/api';
import { DOCUMENT_KIND, Documents } from '../documents/contract';
import { Tasks } from '../tasks/contract';
import type { Rule } from '../validation/contract';
import { Audit } from './audit';
import type { ChecksFile, Gate } from './config';
import { CHECKS_PATH } from './contract';
import { missingOf, type Gatekeeper } from './keeper';
import type { Records } from './records';
import { covers } from './subject';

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
      const audit = new Audit(ctx, records);
      for (const { subject, status } of await audit.unproven(gates)) {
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
      const warn = (path: string, message: string): void =>
        void problems.push({ path, line: 1, rule: 'gate', severity: 'warning', message });
      for (const { item, status } of await audit.leftOver())
        warn(
          item.path,
          `${item.id} is no longer ${status}, but the record of its gate is still there. "validate --fix" removes it.`,
        );
      if (audit.takenOnTrust > 0)
        warn(
          CHECKS_PATH,
          `The history here is too short to tell whether ${audit.takenOnTrust} of the closed items are older than "since". "git fetch --unshallow" deepens a shallow clone.`,
        );
      return problems;
    },
    async repair() {
      const code = keeper.codeNow();
      const fixes = [];
      const gates = await gatesNow();
      if (gates.length === 0) return [];
      const audit = new Audit(ctx, records);
      for (const { item, status } of await audit.leftOver()) {
        const path = await records.setPassage(item, status, undefined);
        fixes.push({ path, type: 'forget_gate', detail: `Removed the record that ${item.id} was ${status}` });
      }
      for (const { subject, status } of await audit.unproven(gates)) {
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
