import type { Outline } from '../../api';

let parser: typeof import('./outline') | undefined;

/** markdown-it loads only when a file must really be parsed, which a warm command line never does. */
export async function outlineOf(text: string): Promise<Outline> {
  return (parser ??= await import('./outline')).outline(text);
}
