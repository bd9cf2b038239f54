// The editor mirrors its log to a file, so that other processes can read it.
import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText } from './decode';
import type { Project } from './host';

/** Of each of the two files: the current one and the one before it. */
const MAX_BYTES = 512 * 1024;
const MAX_MESSAGE_LENGTH = 8000;

function filesOf({ cacheFolder }: Pick<Project, 'cacheFolder'>): [older: string, current: string] {
  return [join(cacheFolder, 'editor.old.log'), join(cacheFolder, 'editor.log')];
}

/** @internal For hosts. Plugins use `ctx.log`. Never throws. */
export function appendToLog(project: Pick<Project, 'cacheFolder'>, level: string, message: string): void {
  const [older, current] = filesOf(project);
  const line = `${new Date().toISOString()} [${level}] ${message.slice(0, MAX_MESSAGE_LENGTH)}\n`;
  try {
    const size = statSync(current, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(project.cacheFolder, { recursive: true, mode: 0o700 });
    else if (size + Buffer.byteLength(line) > MAX_BYTES) renameSync(current, older);
    appendFileSync(current, line);
  } catch {
    // The log channel itself still has the message.
  }
}

/** The lines that editor windows on this project have logged, oldest first. At most 1 MiB is kept. */
export async function readLog(project: Pick<Project, 'cacheFolder'>): Promise<string[]> {
  const texts = await Promise.all(
    filesOf(project).map(file =>
      readFile(file)
        .then(decodeText)
        .catch(() => ''),
    ),
  );
  return texts.join('').split('\n').slice(0, -1);
}
