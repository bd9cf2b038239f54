import { WorkbenchError, type PluginContext } from '../../src/api';
import type { Hit, Memory, MemoryChanges, MemoryService, NewMemory, RecallOptions } from './contract';

export interface MemorySettings {
  store: 'embedded' | 'mnemonic';
  project?: string;
}

export type Context = PluginContext<MemorySettings>;

/** What differs between the two stores. Input has been checked. */
export interface Store extends Pick<
  MemoryService,
  'get' | 'list' | 'details' | 'archive' | 'restore' | 'rate' | 'patterns'
> {
  add(memory: NewMemory): Promise<Memory>;
  amend(id: string, changes: MemoryChanges): Promise<Memory>;
  recall(query: string, options: RecallOptions & { limit: number }): Promise<Hit[]>;
  forFile(path: string, options: RecallOptions): Promise<Hit[]>;
}

export function passes(memory: Memory, { type, minSalience = 0, archived }: RecallOptions): boolean {
  return (
    (archived === true || memory.state !== 'archived') &&
    (type === undefined || memory.type.toLowerCase() === type.toLowerCase()) &&
    memory.salience >= minSalience
  );
}

export function newestFirst(a: Memory, b: Memory): number {
  return a.created === b.created ? 0 : a.created < b.created ? 1 : -1;
}

export function noSuchMemory(id: string): WorkbenchError {
  return new WorkbenchError('not-found', `There is no memory "${id}". "vwb memory recall" finds ids.`);
}
