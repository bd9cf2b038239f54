import { posix } from 'node:path';
import {
  WorkbenchError,
  anchorOf,
  escapeMarkdown,
  lineEndingOf,
  type Item,
  type PluginContext,
} from '../../src/api';
import type { Statement } from './status';

const MADR = ['Context and Problem Statement', 'Considered Options', 'Decision Outcome'];

function textOf(
  latest: Item<Statement | null> | undefined,
  sample: string,
  heading: string,
  number: number,
): string {
  const date = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const sections = (names: string[]): string[] => names.map(name => `## ${name}`);
  const dialect = latest ? (latest.data?.dialect ?? 'frontmatter') : 'section';
  const bullet = /^([*+-]) +\**Status/im.exec(sample)?.[1] ?? '*';
  const numbered = /^# \d+\. /m.test(sample) || !latest ? `${number}. ${heading}` : heading;
  const blocks = {
    section: [
      `# ${numbered}`,
      `Date: ${date}`,
      '## Status',
      'Proposed',
      ...sections(['Context', 'Decision', 'Consequences']),
    ],
    bullet: [`# ${numbered}`, `${bullet} Status: proposed\n${bullet} Date: ${date}`, ...sections(MADR)],
    frontmatter: [`---\nstatus: proposed\ndate: ${date}\n---`, `# ${numbered}`, ...sections(MADR)],
  }[dialect];
  return `${blocks.join('\n\n')}\n`.replaceAll('\n', lineEndingOf(sample));
}

/** The next record of a folder, named and laid out like its latest. Returns its path. */
export function createRecord(
  { catalog, files }: PluginContext<unknown>,
  folder: string | undefined,
  title: string,
): Promise<string> {
  if (folder === undefined)
    throw new WorkbenchError(
      'not-found',
      'This project has no folder of decision records. Make docs/adr, or name one in .adr-dir.',
    );
  return files.withLock('decision records', async () => {
    const numberOf = (path: string): number => Number(/\d+/.exec(posix.basename(path))?.[0] ?? 0);
    const records = (await catalog.list<Statement | null>('adr')).filter(({ path }) =>
      path.startsWith(`${folder}/`),
    );
    const latest = records.toSorted((a, b) => numberOf(a.path) - numberOf(b.path)).at(-1);
    const [, prefix = '', digits = '0000', gap = '-'] =
      /^(\D*)(\d+)([-_]?)/.exec(posix.basename(latest?.path ?? '')) ?? [];
    // The folder is read again, since another process may just have added one.
    const taken = (await files.children(folder)).map(({ name }) =>
      /^\d|^adr\W?\d/i.test(name) ? numberOf(name) : 0,
    );
    const number = Math.max(Number(digits), ...taken) + 1;
    const code =
      digits.length === 8
        ? new Date().toISOString().slice(0, 10).replaceAll('-', '')
        : String(number).padStart(digits.length, '0');
    const slug = anchorOf(title)
      .slice(0, 80)
      .replaceAll('-', gap || '-');
    const path = `${folder}/${prefix}${code}${gap || '-'}${slug}.md`;
    const sample = latest ? await files.read(latest.path) : '';
    await files.create(path, textOf(latest, sample, escapeMarkdown(title.trim()), number));
    return path;
  });
}
