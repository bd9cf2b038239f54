import type { PluginContext } from '../../../src/api';
import { Git, withNextNumber, type Series } from '../../git/contract';
import { documentAt, type DocumentType } from '../contract';
import { filesBelow } from '../walk';

/** Runs `work` with the next code of a type, which was never given out and which no other process can take meanwhile. */
export function withNextCode<T>(
  ctx: PluginContext,
  { name, codeWidth }: Pick<DocumentType, 'name' | 'codeWidth'>,
  work: (code: string) => Promise<T>,
): Promise<T> {
  const folder = `doc/${name}`;
  const series: Series = {
    name,
    folder,
    paths: () => filesBelow(ctx.files, folder),
    numberOf: path => documentAt(path)?.code,
  };
  return withNextNumber(ctx, ctx.useOptional(Git), series, number => work(number.padStart(codeWidth, '0')));
}
