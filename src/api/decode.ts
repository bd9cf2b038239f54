import { WorkbenchError } from './errors';

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The one way from a file's bytes to text: strict UTF-8, with its BOM kept. Anything else throws `bad-encoding`. */
export function decodeText(content: Uint8Array, path?: string): string {
  try {
    return UTF8.decode(content);
  } catch (cause) {
    throw new WorkbenchError('bad-encoding', 'The file is not valid UTF-8. Save it as UTF-8.', {
      path,
      cause,
    });
  }
}
