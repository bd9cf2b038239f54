import { publicRun, type Run } from '../run-records/contract';
import { changesOf, diffOf, requireWorktree } from './changes';
import { diskUse } from './clean';
import type { RunService } from './contract';
import { discard, restore } from './discard';
import { Worktree } from './git/worktree';
import { completeRun, mergeRun } from './merge/merge';
import type { Parts } from './parts';
import { storedText } from './prompts';
import { startRuns } from './start';
import { runStep } from './step';
import { answer, send, stop } from './steering';

export function runService(parts: Parts): RunService {
  const { records } = parts;
  const get = (id: string): Run => publicRun(records.get(id));
  const recovered = <T>(work: () => Promise<T>): Promise<T> => records.recover().then(work);
  const change = (id: string, work: () => Promise<void>): Promise<Run> => recovered(work).then(() => get(id));
  return {
    start: request => recovered(async () => (await startRuns(parts, request)).map(publicRun)),
    step: (request, attendant) => recovered(() => runStep(parts, request, attendant)),
    complete: (id, options) => change(id, () => completeRun(parts, id, options)),
    list: () => records.list().map(publicRun),
    get,
    wait: (ids, options) => recovered(async () => (await records.wait(ids, options)).map(publicRun)),
    answerOf: async id => storedText(parts, get(id).id, 'answer'),
    events: id => records.events(get(id).id).events,
    diff: id => recovered(() => diffOf(parts, records.get(id))),
    changes: async id => changesOf(parts, records.get(id)),
    save: id =>
      recovered(async () => (await new Worktree(parts, requireWorktree(records.get(id))).save()).commit),
    send: (id, text) => change(id, () => send(parts, id, text)),
    answer: (id, decision) => change(id, () => answer(parts, id, decision)),
    stop: id => change(id, () => stop(parts, id)),
    merge: (id, options) => change(id, () => mergeRun(parts, id, options)),
    discard: id => change(id, () => discard(parts, id)),
    restore: id => change(id, () => restore(parts, id)),
    diskUse: () => diskUse(parts),
    changed$: records.changed$,
  };
}
