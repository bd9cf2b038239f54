import { didYouMean, messageOf, type PluginContext, type Problem } from '../../src/api';
import type { Rule } from '../validation/contract';
import type { Parts } from './actions';
import { Audit } from './audit';
import { isFromPlugin, type Gate } from './config';
import { CHECKS_PATH } from './contract';
import { missingOf } from './requirements';
import { isPlainBreach } from './severity';
import { gateFaults, misnamedFiles } from './typos';

async function faultyGates(
  ctx: PluginContext,
  gates: readonly Gate[],
  added: readonly string[],
): Promise<Problem[]> {
  return (await gateFaults(ctx, gates)).flatMap(({ gate, line, fault }): Problem[] => {
    const place = { path: CHECKS_PATH, line, rule: 'gate-config' };
    const lacking = gate.require.find(need => isFromPlugin(need) && !added.includes(need));
    if (!lacking) return fault ? [{ ...place, severity: fault.severity, message: fault.message }] : [];
    const message = `No plugin that is on provides "${lacking}".${didYouMean(lacking, added)}`;
    return [{ ...place, severity: 'error', message }];
  });
}

export function gateRule(ctx: PluginContext, { config, keeper, records, requirements }: Parts): Rule {
  const gatesNow = async (): Promise<Gate[]> => {
    const { exists, broken, value } = await config.file.read();
    return (exists && !broken && value?.gates) || [];
  };
  return {
    id: 'gates',
    async check() {
      const gates = await gatesNow();
      const problems = await misnamedFiles(ctx);
      if (gates.length === 0) return problems;
      const code = keeper.codeNow();
      problems.push(...(await faultyGates(ctx, gates, await requirements.addedNames())));
      const audit = new Audit(ctx, records);
      for (const { subject, gate } of await audit.unproven(gates)) {
        const { status } = gate;
        const needs = await keeper.needsOf(subject, status, code);
        const missing = missingOf(needs);
        const advice =
          missing.length > 0
            ? `${missing.join('; ')}. Meet that, reopen it, or use "gate override". If it is older than the gate, give the gate a "since".`
            : 'it meets the gate now, which "validate --fix" records.';
        const isError =
          (await isPlainBreach(ctx, subject, gates, needs)) && !(await audit.hasInherited(subject));
        problems.push({
          path: subject.path,
          line: subject.statusLine,
          rule: 'gate',
          severity: isError ? 'error' : 'warning',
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
      for (const { subject, gate } of await audit.unproven(gates)) {
        const path = await keeper
          .admit(subject, gate.status, code)
          .catch(error => void ctx.log.debug(messageOf(error)));
        if (path)
          fixes.push({ path, type: 'record_gate', detail: `Recorded that ${subject.id} meets its gate` });
      }
      return fixes;
    },
  };
}
