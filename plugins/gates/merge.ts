// How two branches' records in the evidence folder merge.
import { isRecord, parseJsonObject } from '../../src/api';
import { EVIDENCE_FOLDER, EVIDENCE_FORMAT } from '../citations/contract';
import { keepLater, keepOurs, type MergeFormat, type Side, type Sides } from '../resolve/contract';
import type { Evidence } from './contract';
import type { Passage } from './records';

const parse = (text: string, path: string): object => parseJsonObject(text, path, EVIDENCE_FORMAT);

/** Both ran one check on the same code. The later run counts, as it does in one clone. */
function keepLaterResult(sides: Sides<Evidence>): void {
  sides.ours = sides.theirs = sides[keepLater(sides.ours.at, sides.theirs.at)];
}

/** Both passed one gate. Fields of two passages do not mix, and a merge must not hide an override. */
function keepOnePassage({
  base,
  ours,
  theirs,
}: Sides<{ item?: string; statuses?: Record<string, Passage> }>): void {
  if (!ours.statuses || !theirs.statuses) return;
  for (const [status, own] of Object.entries(ours.statuses)) {
    const [old, other] = [base?.statuses?.[status], theirs.statuses[status]];
    if (!isRecord(own) || !other || old?.at === own.at || old?.at === other.at) continue;
    const overridden: Side = own.override ? 'ours' : 'theirs';
    const side = !own.override === !other.override ? keepLater(own.at, other.at) : overridden;
    ours.statuses[status] = theirs.statuses[status] = side === 'ours' ? own : other;
    // Two branches may have given one number to different items.
    ours.item = theirs.item = side === 'ours' ? ours.item : theirs.item;
  }
}

export const MERGE_FORMATS: MergeFormat[] = [
  { syntax: 'json', globs: () => [`${EVIDENCE_FOLDER}/checks/*/*.json`], parse, prepare: keepLaterResult },
  {
    syntax: 'json',
    globs: () => [`${EVIDENCE_FOLDER}/gates/*.json`],
    parse,
    prepare: keepOnePassage,
    tiebreaks: { item: keepOurs },
  },
];
