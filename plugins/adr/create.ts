import { posix } from 'node:path';
import { WorkbenchError, anchorOf, escapeMarkdown, type PluginContext } from '../../src/api';
import { Git, withNextNumber, type Series } from '../git/contract';
import { recordText } from './layout';
import type { Statement } from './status';

/** A numbered record, and neither a picture nor a file that is named by its date. */
const RECORD = /^(?:adr[-_]?)?(?!\d{8}|\d{4}-\d\d-\d\d)\d+(?:[^.]*|.*\.md)$/i;

const digitsOf = (path: string): string => /\d+/.exec(posix.basename(path))?.[0] ?? '0';

/** The next record of a folder, named and laid out like its latest. Returns its path. */
export async function createRecord(
  ctx: PluginContext<unknown>,
  folder: string | undefined,
  title: string,
): Promise<string> {
  if (folder === undefined)
    throw new WorkbenchError(
      'not-found',
      'This project has no folder of decision records. Make docs/adr, or name one in .adr-dir.',
    );
  const { catalog, files } = ctx;
  const records = (await catalog.list<Statement | null>('adr')).filter(({ path }) =>
    path.startsWith(`${folder}/`),
  );
  const latest = records.toSorted((a, b) => Number(digitsOf(a.path)) - Number(digitsOf(b.path))).at(-1);
  const [, prefix = '', digits = '0000', gap = '-'] =
    /^(\D*)(\d+)([-_]?)/.exec(posix.basename(latest?.path ?? '')) ?? [];
  async function write(code: string): Promise<string> {
    const slug = anchorOf(title)
      .slice(0, 80)
      .replaceAll('-', gap || '-');
    const path = `${folder}/${prefix}${code}${gap || '-'}${slug}.md`;
    const sample = latest && { text: await files.read(latest.path), statement: latest.data };
    await files.create(path, recordText(escapeMarkdown(title.trim()), Number(code), sample));
    return path;
  }
  // log4brains numbers by date.
  if (digits.length === 8) return write(new Date().toISOString().slice(0, 10).replaceAll('-', ''));
  const series: Series = {
    name: `adr/${folder}`,
    folder,
    // The folder is read again, since another process may just have added one.
    paths: async () => [
      ...records.map(({ path }) => path),
      ...(await files.children(folder)).map(({ name }) => name),
    ],
    numberOf: path => (RECORD.test(posix.basename(path)) ? digitsOf(path) : undefined),
  };
  return withNextNumber(ctx, ctx.useOptional(Git), series, number =>
    write(number.padStart(digits.length, '0')),
  );
}
