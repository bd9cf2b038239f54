import { isAscii, isUtf8 } from 'node:buffer';
import { WorkbenchError } from './errors';
import { lineAt } from './text/lines';

function utf8Of(bytes: Buffer, path: string | undefined): string {
  const isUtf16 =
    bytes.length > 1 && (bytes[0] === 0 || bytes[1] === 0 || [0xfffe, 0xfeff].includes(bytes.readUInt16BE()));
  if (isUtf16) {
    throw new WorkbenchError('bad-encoding', 'The file is UTF-16 or binary. Save it as UTF-8.', { path });
  }
  if (isAscii(bytes)) return bytes.toString('latin1');
  const text = bytes.toString('utf8');
  if (isUtf8(bytes)) return text;
  const line = lineAt(text, text.indexOf('\uFFFD'));
  throw new WorkbenchError('bad-encoding', 'The file is not valid UTF-8. Save it as UTF-8.', { path, line });
}

/**
 * Reads bytes as `Files` does, for a file outside the project: strict UTF-8 with LF or CRLF, and its BOM kept.
 * Anything else throws `bad-encoding`, since an edit would damage it.
 */
export function decodeText(content: Uint8Array, path?: string): string {
  const text = utf8Of(Buffer.from(content.buffer, content.byteOffset, content.byteLength), path);
  const firstBreak = text.indexOf('\n');
  if ((firstBreak === -1 || firstBreak === text.length - 1) && /\r[^\r\n]/.test(text)) {
    const reason = 'The lines of this file end in CR alone. Save it with LF or CRLF line endings.';
    throw new WorkbenchError('bad-encoding', reason, { path });
  }
  return text;
}
