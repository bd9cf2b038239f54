// Gates that apply to nothing, and whose meaning cannot be guessed. They refuse nothing, since their kind may be that of
// a plugin that is off, or their items may be on another branch. So whoever finishes an item is told.
import { normalStatus, type PluginContext, type Problem } from '../../src/api';
import type { ChecksFile, Gate } from './config';
import { CHECKS_PATH } from './contract';
import { covers, gatesFor, type Subject } from './subject';
import { gateFaults, unreadFiles } from './typos';

type Reason = Pick<Problem, 'path' | 'line' | 'message'>;

/** Threads, lessons and records are done all the time, and few gates are meant for them. */
const isFinished = ({ phase, role = 'task' }: Subject): boolean =>
  phase === 'done' && (role === 'task' || role === 'decision');

async function idleGatesFor(ctx: PluginContext, gates: readonly Gate[], subject: Subject): Promise<Reason[]> {
  const mayBeMeant = (gate: Gate): boolean =>
    (isFinished(subject) ||
      [normalStatus(subject.status), subject.phase].includes(normalStatus(gate.status))) &&
    gatesFor([gate], subject, subject.statuses).length === 0;
  if (!gates.some(mayBeMeant)) return [];
  const { catalog } = ctx;
  const known = [...(await catalog.statusSets()), ...catalog.kinds().map(kind => ({ kind }))];
  const reasons: Reason[] = [];
  for (const { gate, line, fault } of await gateFaults(ctx, gates)) {
    if (!fault?.isIdle || !mayBeMeant(gate)) continue;
    const ofAnyType = { ...gate, type: undefined };
    if (!covers(ofAnyType, subject) && known.some(other => covers(ofAnyType, other))) continue;
    // A file may hold a type that its source does not list, and then the gate does guard it.
    const isForOthers = !covers(gate, subject) && (await catalog.list()).some(item => covers(gate, item));
    if (!isForOthers) reasons.push({ path: CHECKS_PATH, line, message: fault.message });
  }
  return reasons;
}

/** The warning for a subject that takes its status while a gate that may be meant for it does nothing. */
export async function unappliedWarning(
  ctx: PluginContext,
  config: ChecksFile,
  subject: Subject,
): Promise<string | undefined> {
  const { exists, broken, problems, value } = await config.file.read();
  const reasons = exists && !broken ? await idleGatesFor(ctx, value?.gates ?? [], subject) : [];
  // The last good gates stand in for a broken file, which may have gained others.
  if (isFinished(subject))
    reasons.push(...(exists && broken ? problems.slice(0, 1) : []), ...(await unreadFiles(ctx, config)));
  if (reasons.length === 0) return undefined;
  const said = reasons.map(({ path, line, message }) => `${path}:${line}: ${message}`).join(' ');
  return `${subject.id} is ${subject.status}, but a gate could not be applied. ${said}`;
}
