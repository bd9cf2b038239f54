// The site's folder. Its marker lists what we put at its top, and nothing else there is ever touched.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { WorkbenchError, codeOf, decodeText, messageOf, replaceFile, type Files } from '../../src/api';

const MARKER = '.vector-site';
const DRAFT = '.vector-site-draft';
const HEADING = '# Written by vwb site, which replaces these entries each time:';

/** The next version of a site. Addresses are relative to its top. */
export class Draft {
  private readonly folders = new Set<string>();

  constructor(private readonly folder: string) {}

  write(address: string, text: string): void {
    writeFileSync(this.fileOf(address), text);
  }

  copy(address: string, source: string): void {
    copyFileSync(source, this.fileOf(address));
  }

  private fileOf(address: string): string {
    const file = join(this.folder, address);
    if (!this.folders.has(dirname(file))) mkdirSync(dirname(file), { recursive: true });
    this.folders.add(dirname(file));
    return file;
  }
}

const remove = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });

function refusal(reason: string): WorkbenchError {
  return new WorkbenchError('already-exists', `${reason} Nothing was changed.`);
}

function claim(out: string): void {
  if (existsSync(join(out, MARKER))) return;
  mkdirSync(out, { recursive: true });
  if (readdirSync(out).length > 0)
    throw refusal(`${out} holds files that vwb site did not write. Name a new or empty folder.`);
  replaceFile(join(out, MARKER), `${HEADING}\n`);
}

function swapIn(out: string): void {
  const record = (names: string[]): void =>
    replaceFile(join(out, MARKER), [HEADING, ...new Set(names), ''].join('\n'));
  const listed = decodeText(readFileSync(join(out, MARKER))).split(/\r?\n/);
  const [present, fresh] = [readdirSync(out), readdirSync(join(out, DRAFT))];
  const old = present.filter(name => listed.includes(name) && !name.startsWith('.'));
  const clash = fresh.find(name => existsSync(join(out, name)) && !old.includes(name));
  if (clash)
    throw refusal(`The site needs the name ${join(out, clash)}, which vwb site did not write. Move it away.`);
  // Listed first, so that the next run also clears what a killed one left.
  record([...old, ...fresh]);
  for (const name of old) remove(join(out, name));
  for (const name of fresh) renameSync(join(out, DRAFT, name), join(out, name));
  record(fresh);
}

/** Builds aside, so that a failure leaves the last site whole. `out` is absolute. */
export async function replaceSite<T>(
  files: Files,
  out: string,
  build: (draft: Draft) => Promise<T>,
): Promise<T> {
  const replace = async (): Promise<T> => {
    const draft = join(out, DRAFT);
    remove(draft);
    try {
      const result = await build(new Draft(draft));
      swapIn(out);
      return result;
    } finally {
      remove(draft);
    }
  };
  try {
    claim(out);
    return await files.withLock('site', replace, { folder: out });
  } catch (error) {
    if (error instanceof WorkbenchError || !codeOf(error)) throw error;
    if (codeOf(error) === 'EEXIST') throw refusal(`${out} is a file. Name a new or empty folder.`);
    throw new WorkbenchError('io', `The site could not be written to ${out}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}
