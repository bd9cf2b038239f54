import { giveWay } from '../../src/api';
import type { Commit, Version } from './contract';

/** Older commits count as unknown, which bounds the time and memory that a very long history takes. */
export const MAX_COMMITS = 20_000;

export const LOG_ARGUMENTS = [
  'log',
  '-z',
  '--raw',
  '-c',
  '--root',
  '--no-abbrev',
  '--find-renames',
  '--relative',
  '--topo-order',
  '--no-show-signature',
  '--no-color',
  '--encoding=UTF-8',
  `--max-count=${MAX_COMMITS}`,
  '--format=%H %ct %at %P%x00%B',
];

export interface LoggedCommit {
  commit: Commit;
  parents: string[];
}

const blobOf = (id: string | undefined): string | undefined => (id && !/^0+$/.test(id) ? id : undefined);

/** `:mode mode before after status`. A merge has one colon, mode and blob for each parent. */
function versionsOf(commit: Commit, record: string, nextPath: () => string): Version[] {
  const parents = record.lastIndexOf(':') + 1;
  const words = record.split(' ');
  const [before, blob] = [blobOf(words[parents + 1]), blobOf(words[2 * parents + 1])];
  const path = nextPath();
  if (parents > 1 || !words[4]?.startsWith('R')) return [{ commit, path, before, blob }];
  const movedTo = nextPath();
  return [
    { commit, path, before, blob: undefined, movedTo },
    { commit, path: movedTo, before: undefined, blob },
  ];
}

/** Reads the output of {@link LOG_ARGUMENTS}, and gives the oldest commit first. */
export async function parseLog(output: string): Promise<LoggedCommit[]> {
  const fields = output.split('\0');
  const log: LoggedCommit[] = [];
  let at = 0;
  const next = (): string => fields[at++] ?? '';
  while (at < fields.length) {
    const field = next().trim();
    const current = log.at(-1)?.commit;
    if (field.startsWith(':')) current?.versions.push(...versionsOf(current, field, next));
    else if (field !== '') {
      const [id = '', time, authorTime, ...parents] = field.split(' ');
      const facts = {
        id,
        index: 0,
        time: Number(time) * 1000,
        authorTime: Number(authorTime) * 1000,
        isMerge: parents.length > 1,
        isBoundary: false,
      };
      log.push({ commit: { ...facts, message: next(), versions: [] }, parents });
      await giveWay();
    }
  }
  return log.reverse();
}

/** Reads the output of `ls-tree -r -z`. */
export function parseTree(output: string): Map<string, string> {
  const files = new Map<string, string>();
  for (const entry of output.split('\0')) {
    const tab = entry.indexOf('\t');
    if (tab !== -1) files.set(entry.slice(tab + 1), entry.slice(entry.lastIndexOf(' ', tab) + 1, tab));
  }
  return files;
}
