// A run holds its task and its ports for as long as it is open. Call these under the lock `claims`.
import { createHash } from 'node:crypto';
import { WorkbenchError } from '../../src/api';
import { heldBy, isOpen, type RunRecord } from '../run-records/contract';
import type { Parts } from './parts';

const PORTS_PER_RUN = 10;
/** Below the range from which systems give out ports themselves. */
const [FIRST_PORT, PORT_BLOCKS] = [20_000, 1200];

/** Look the task up in the catalog first, which starts the source that knows its claims. */
export function requireUnclaimed(
  { records }: Parts,
  run: Pick<RunRecord, 'item' | 'subject' | 'isTask' | 'race' | 'partOf' | 'work'> & { id?: string },
): void {
  const keys = heldBy(run);
  if (keys.length === 0) return;
  const holderOf = records.holderFinder({ id: 'new', ...run });
  const taken = keys.find(holderOf);
  if (taken)
    throw new WorkbenchError('claimed', `${taken.slice(taken.indexOf(':') + 1)} is ${holderOf(taken)}.`);
}

/** A run keeps its ports if they are still free. Each repository starts elsewhere, so that two rarely meet. */
export function portFor({ records }: Parts, run: { id?: string; port?: number } = {}): number {
  const others = records.list().filter(other => other.id !== run.id && (isOpen(other) || other.worktree));
  const taken = new Set(others.map(({ port }) => port));
  if (run.port && !taken.has(run.port)) return run.port;
  const first = createHash('sha256').update(records.folderOf('')).digest().readUInt16BE();
  for (let block = 0; block < PORT_BLOCKS; block++) {
    const port = FIRST_PORT + ((first + block) % PORT_BLOCKS) * PORTS_PER_RUN;
    if (!taken.has(port)) return port;
  }
  throw new WorkbenchError(
    'busy',
    'Every port is held by a run. Merge or discard some, or run "vwb run clean".',
  );
}
