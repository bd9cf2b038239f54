import { isRecord, parseJsonObject, type Files, type Item } from '../../src/api';
import { EVIDENCE_FOLDER, recordPath } from '../citations/contract';

const FOLDER = 'confirmed';

/** By file, the blobs that someone has seen an item hold for. `null` stands for no file. */
export type Confirmed = Record<string, (string | null)[]>;

/** A damaged record confirms nothing, so its item is flagged again. */
function parse(text: string | undefined): Confirmed {
  try {
    const { files } = parseJsonObject(text ?? '', FOLDER);
    const entries = Object.entries(isRecord(files) ? files : {}).filter(([, blobs]) => Array.isArray(blobs));
    return Object.fromEntries(entries) as Confirmed;
  } catch {
    return {};
  }
}

export async function readConfirmations(files: Files): Promise<(item: Item) => Promise<Confirmed>> {
  const folder = `${EVIDENCE_FOLDER}/${FOLDER}`;
  const paths = new Set((await files.children(folder)).map(({ name }) => `${folder}/${name}`));
  return async item => {
    const path = paths.size > 0 ? recordPath(FOLDER, item) : '';
    return paths.has(path) ? parse(await files.read(path).catch(() => undefined)) : {};
  };
}

/** Contents are recorded, and not a commit, so that a confirmation outlives a rebase. */
export async function confirm(files: Files, item: Item, by: string, seen: Confirmed): Promise<string> {
  const path = recordPath(FOLDER, item);
  const at = new Date().toISOString();
  const change = (text: string | undefined): string =>
    `${JSON.stringify({ version: 1, item: item.key, by, at, files: { ...parse(text), ...seen } }, undefined, 2)}\n`;
  await files.edit([{ path, change }]);
  return path;
}
