// Gates that a typing error has left guarding nothing. Each would pass for a gate that works.
import {
  PHASES,
  WorkbenchError,
  closestMatch,
  didYouMean,
  normalStatus,
  parseYaml,
  type PluginContext,
  type Problem,
  type Status,
  type StatusSet,
} from '../../src/api';
import type { ChecksFile, Gate } from './config';
import { CHECKS_PATH } from './contract';
import { covers, gatesFor, type OwnGate, type Subject } from './subject';

/** The name of the need that a mistyped gate leaves unmet. */
export const TYPO_NEED = 'gate-config';

type Sets = readonly (StatusSet & { kind: string })[];

export type GateFault = Pick<Problem, 'message' | 'severity'> & { isIdle: boolean };

function faultOf(gate: Gate, sets: Sets): GateFault | undefined {
  const covered = sets.filter(set => covers(gate, set));
  const isMeant = ({ name, phase }: Status): boolean =>
    [normalStatus(name), phase].includes(normalStatus(gate.status));
  if (covered.some(set => set.statuses.some(isMeant))) return undefined;
  const statuses = [...new Set(covered.flatMap(set => set.statuses.map(({ name }) => name)))];
  if (statuses.length > 0) {
    const isIdle = covered.every(set => gatesFor([gate], set, set.statuses).length === 0);
    const hint = didYouMean(gate.status, [...statuses, ...PHASES]);
    return {
      message: `This gate guards ${isIdle ? 'nothing' : 'every finished status'}: "${gate.status}" is not one of ${statuses.join(', ')}.${hint}`,
      severity: isIdle ? 'error' : 'warning',
      isIdle,
    };
  }
  const names = [...new Set(sets.flatMap(({ kind, type }) => [kind, type ?? kind]))];
  const isKindKnown = sets.some(set => covers({ ...gate, type: undefined }, set));
  const wanted = isKindKnown ? (gate.type ?? gate.kind) : gate.kind;
  // A file may hold a type that its source does not list.
  const isOpenSet = sets.some(set => !set.type && covers({ ...gate, type: undefined }, set));
  return {
    message: `This gate guards nothing: no "${wanted}" has a status.${didYouMean(wanted, names)}`,
    severity: isOpenSet ? 'warning' : 'error',
    isIdle: true,
  };
}

/** For each gate, its line and what is wrong with its kind, type or status, if anything is. */
export async function gateFaults(
  { catalog, files }: PluginContext,
  gates: readonly Gate[],
): Promise<{ gate: Gate; line: number; fault?: GateFault }[]> {
  const sets = await catalog.statusSets();
  const { lineOf } = parseYaml(await files.read(CHECKS_PATH));
  return gates.map((gate, index) => ({ gate, line: lineOf(['gates', index]), fault: faultOf(gate, sets) }));
}

/** The gate as it would be if each of its words were the item's nearest. */
function corrected(gate: Gate, { kind, role, type, statuses }: Subject): Gate {
  const nearest = (word: string, names: (string | undefined)[]): string =>
    closestMatch(
      word,
      names.flatMap(name => name ?? []),
    ) ?? word;
  return {
    ...gate,
    kind: nearest(gate.kind, [kind, role, type]),
    type: gate.type && nearest(gate.type, [type]),
    status: nearest(gate.status, [...statuses.map(({ name }) => name), ...PHASES]),
  };
}

/** The idle gates that were probably meant for the subject. They let nothing pass until they are corrected. */
export async function mistypedGatesFor(
  ctx: PluginContext,
  config: ChecksFile,
  subject: Subject,
): Promise<OwnGate[]> {
  const { gates } = await config.rules();
  const applied = (gate: Gate): OwnGate[] => gatesFor([gate], subject, subject.statuses);
  const meant = (gate: Gate): OwnGate[] =>
    applied(gate).length > 0 ? [] : applied(corrected(gate, subject));
  if (gates.every(gate => meant(gate).length === 0)) return [];
  // These may be the last good gates of a file that is broken now, which gives them no lines.
  await config.refuseIfBroken();
  return (await gateFaults(ctx, gates)).flatMap(({ gate, line, fault }) => {
    if (!fault?.isIdle) return [];
    const typo = `${CHECKS_PATH}:${line} has a mistyped gate (${fault.message})`;
    return meant(gate).map(own => ({ ...own, typo }));
  });
}

/** Nothing reads such a file, so nothing would be gated. The core reports `checks.yml`. */
export async function misnamedFiles({ files }: PluginContext): Promise<Problem[]> {
  const paths = (await files.children('.vector').catch(() => [])).map(({ name }) => `.vector/${name}`);
  const message = `This file is not read, so its checks and gates do nothing. Rename it to ${CHECKS_PATH}.`;
  return paths
    .filter(
      path =>
        !/\/checks\.ya?ml$/.test(path) && /^\.vector\/(checks?|gates?)\.(ya?ml|json)(\.txt)?$/i.test(path),
    )
    .map(path => ({ path, line: 1, rule: 'gate-config', severity: 'warning', message }));
}

/** As {@link misnamedFiles}, with what the core says of a `checks.yml` that stands in the place of the real file. */
export async function unreadFiles(ctx: PluginContext, config: ChecksFile): Promise<Problem[]> {
  const { exists, problems } = await config.file.read();
  return [...(exists ? [] : problems), ...(await misnamedFiles(ctx))];
}

/** Throws if a gate that seems absent may only be unread or misspelt. */
export async function refuseUnreadGates(ctx: PluginContext, config: ChecksFile): Promise<void> {
  await config.refuseIfBroken();
  const { exists, value } = await config.file.read();
  const idle = (exists ? await gateFaults(ctx, value?.gates ?? []) : []).flatMap(({ line, fault }) =>
    fault?.severity === 'error' ? [{ path: CHECKS_PATH, line, message: fault.message }] : [],
  );
  const [first] = [...idle, ...(await unreadFiles(ctx, config))];
  if (first) throw new WorkbenchError('checks-config', first.message, { path: first.path, line: first.line });
}
