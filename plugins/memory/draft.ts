import type { ItemDraft } from '../../src/api';
import type { Memory } from './contract';

/** A memory as the catalog holds it, whichever store it is in. */
export function draftOf(memory: Memory): ItemDraft<Memory> {
  const { id, summary, state, concepts, files } = memory;
  return {
    id,
    title: summary || id,
    status: state,
    role: 'note',
    name: id.toLowerCase(),
    type: memory.type,
    tags: concepts,
    files,
    data: memory,
  };
}
