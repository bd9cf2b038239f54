import { isRecord, parseJsonObject, type Files, type Item } from '../../src/api';
import { EVIDENCE_FOLDER, EVIDENCE_FORMAT, recordPath } from '../citations/contract';
import { keepLater, keepOurs, type MergeFormat, type Sides } from '../resolve/contract';

const FOLDER = 'confirmed';

/** By file, the blobs that someone has seen an item hold for. `null` stands for no file. */
export type Confirmed = Record<string, (string | null)[]>;

/** Throws for a damaged record, which then confirms nothing and is not written over. */
function parse(text: string, path: string): Confirmed {
  const { files } = parseJsonObject(text, path, EVIDENCE_FORMAT);
  const entries = Object.entries(isRecord(files) ? files : {}).filter(([, blobs]) => Array.isArray(blobs));
  return Object.fromEntries(entries) as Confirmed;
}

export async function readConfirmations(files: Files): Promise<(item: Item) => Promise<Confirmed>> {
  const folder = `${EVIDENCE_FOLDER}/${FOLDER}`;
  const paths = new Set((await files.children(folder)).map(({ name }) => `${folder}/${name}`));
  return async item => {
    const path = paths.size > 0 ? recordPath(FOLDER, item) : '';
    return paths.has(path)
      ? files
          .read(path)
          .then(text => parse(text, path))
          .catch(() => ({}))
      : {};
  };
}

/** Contents are recorded, and not a commit, so that a confirmation outlives a rebase. */
export async function confirm(files: Files, item: Item, by: string, seen: Confirmed): Promise<string> {
  const path = recordPath(FOLDER, item);
  const at = new Date().toISOString();
  const change = (text: string | undefined): string =>
    `${JSON.stringify({ ...EVIDENCE_FORMAT, item: item.key, by, at, files: { ...(text && parse(text, path)), ...seen } }, undefined, 2)}\n`;
  await files.edit([{ path, change }]);
  return path;
}

export const MERGE_FORMAT: MergeFormat = {
  syntax: 'json',
  globs: () => [`${EVIDENCE_FOLDER}/${FOLDER}/*.json`],
  parse: (text, path) => parseJsonObject(text, path, EVIDENCE_FORMAT),
  tiebreaks: { item: keepOurs, by: keepOurs, at: keepLater },
  finish(merged: { by?: string }, sides: Sides<{ by?: string; at?: string }>) {
    merged.by = sides[keepLater(sides.ours.at, sides.theirs.at)].by;
  },
};
