// Instruction files: written by the launcher, read by the MCP server, in a temp folder that others may share.
import { randomUUID } from 'node:crypto';
import { constants, rmSync, type Stats } from 'node:fs';
import { lstat, mkdir, open, readdir, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WorkbenchError, codeOf, decodeText, messageOf, type Log } from '../../src/api';
import { DEFAULT_FOLDER } from './contract';
import { TEMP_VARIABLE } from './shell/environment';

const TEMP = '${system-temp}';
const MAX_BYTES = 1024 * 1024;
/** Codex cuts a result at about 12 KB when it does not know the model. */
const PART_BYTES = 9000;
const STALE_AFTER_MS = 24 * 60 * 60 * 1000;
const UUID = '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const FILE_NAME = new RegExp(`^vector-instruction-${UUID}\\.txt$`);

const fileNameOf = (id: string): string => `vector-instruction-${id}.txt`;

/** The folders below the temp folder that an `instructions-dir` names. Throws if it breaks a rule. */
export function folderSteps(setting: string): string[] {
  const refuse = (rule: string): never => {
    throw new WorkbenchError('agents-config', `"instructions-dir" ${rule}, as in "${DEFAULT_FOLDER}".`);
  };
  const [first, ...steps] = setting.split(/[\\/]/);
  if (first !== TEMP) refuse(`must be ${TEMP} or a folder below it`);
  if (steps.some(step => step.includes('${'))) refuse(`may hold no variable but one leading ${TEMP}`);
  if (steps.includes('..')) refuse('must not hold ".."');
  return steps.filter(step => step !== '' && step !== '.');
}

function isForeign({ uid }: Stats): boolean {
  return process.getuid !== undefined && uid !== process.getuid();
}

/** Walks down from the temp folder. Another user could have put any step there first, to read or swap instructions. */
async function safeFolder(setting: string, { create = false, temp = tmpdir() } = {}): Promise<string> {
  let folder = temp;
  for (const step of folderSteps(setting)) {
    folder = join(folder, step);
    if (create) {
      await mkdir(folder, { mode: 0o700 }).catch((error: unknown) => {
        if (codeOf(error) !== 'EEXIST') throw error;
      });
    }
    const stats = await lstat(folder);
    const fault = stats.isSymbolicLink()
      ? 'is a symlink'
      : !stats.isDirectory()
        ? 'is not a folder'
        : isForeign(stats) && 'belongs to another user';
    if (fault) {
      const reason = `The instructions folder is unsafe: "${step}" in the temp folder ${fault}. Remove it, or choose another "instructions-dir".`;
      throw new WorkbenchError('unsafe-folder', reason);
    }
  }
  return folder;
}

function tooLarge(): WorkbenchError {
  return new WorkbenchError('too-large', 'The instruction is over 1 MiB. Split it into smaller ones.');
}

export function checkSize(text: string): void {
  if (Buffer.byteLength(text) > MAX_BYTES) throw tooLarge();
}

/** Pieces that join up to `text`, each small enough to pass whole as a tool's result. They end at line ends where they can. */
export function partsOf(text: string): string[] {
  const parts: string[] = [];
  let rest = text;
  do {
    const { read } = new TextEncoder().encodeInto(rest, new Uint8Array(PART_BYTES));
    const end = read === rest.length ? read : rest.lastIndexOf('\n', read - 1) + 1 || read;
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  } while (rest);
  return parts;
}

export function checkId(id: string): void {
  if (!FILE_NAME.test(fileNameOf(id)))
    throw new WorkbenchError('invalid-input', 'The id must be the lower-case UUID from the launch message.');
}

async function readBounded(file: string): Promise<string> {
  const irregular = new WorkbenchError('unsafe-file', 'The instruction is not a regular file of this user.');
  if (!(await lstat(file)).isFile()) throw irregular;
  // The flags and the second look cover a swap since the first. Windows has neither flag.
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await handle.stat();
    if (!stats.isFile() || isForeign(stats)) throw irregular;
    if (stats.size > MAX_BYTES) throw tooLarge();
    const chunks: Buffer[] = await handle.createReadStream({ end: MAX_BYTES, autoClose: false }).toArray();
    const bytes = Buffer.concat(chunks);
    if (bytes.length > MAX_BYTES) throw tooLarge();
    return decodeText(bytes);
  } finally {
    await handle.close();
  }
}

/** No error names the file's path. */
export async function readInstruction(setting: string, id: string): Promise<string> {
  for (const temp of new Set([process.env[TEMP_VARIABLE] || tmpdir(), tmpdir()])) {
    try {
      return await readBounded(join(await safeFolder(setting, { temp }), fileNameOf(id)));
    } catch (error) {
      const code = codeOf(error);
      if (code === 'bad-encoding')
        throw new WorkbenchError('bad-encoding', 'The instruction is not valid UTF-8.');
      if (error instanceof WorkbenchError) throw error;
      if (code !== 'ENOENT') throw new WorkbenchError('io', `The instruction cannot be read (${code}).`);
    }
  }
  const reason =
    'There is no such instruction, or it expired when its terminal closed. Check that this server runs in the same project, or launch the agent again.';
  throw new WorkbenchError('not-found', reason);
}

export interface Instruction {
  id: string;
  path: string;
  remove(): void;
}

/** The files of this process. A failed clean-up is only logged. */
export class InstructionFiles {
  private readonly files = new Set<string>();

  constructor(private readonly log: Log) {}

  async write(setting: string, text: string): Promise<Instruction> {
    const id = randomUUID();
    let file: string | undefined;
    try {
      file = join(await safeFolder(setting, { create: true }), fileNameOf(id));
      await writeFile(file, text, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if (error instanceof WorkbenchError) throw error;
      if (file && codeOf(error) !== 'EEXIST') this.remove(file);
      throw new WorkbenchError('io', `The instruction cannot be written: ${messageOf(error)}`, {
        cause: error,
      });
    }
    this.files.add(file);
    return { id, path: file, remove: this.remove.bind(this, file) };
  }

  /** Removes what a crashed process left behind. */
  async sweep(setting: string): Promise<void> {
    const note = (error: unknown): void => {
      if (codeOf(error) !== 'ENOENT') this.log.info(`Old instructions were not removed: ${messageOf(error)}`);
    };
    const removeIfStale = async (file: string): Promise<void> => {
      const stats = await lstat(file);
      if (stats.isFile() && !isForeign(stats) && Date.now() - stats.mtimeMs > STALE_AFTER_MS)
        await unlink(file);
    };
    try {
      const folder = await safeFolder(setting);
      const names = (await readdir(folder)).filter(name => FILE_NAME.test(name));
      await Promise.all(names.map(name => removeIfStale(join(folder, name)).catch(note)));
    } catch (error) {
      note(error);
    }
  }

  dispose(): void {
    for (const file of this.files) this.remove(file);
  }

  /** Synchronous, since a closing editor does not wait long. */
  private remove(file: string): void {
    this.files.delete(file);
    try {
      rmSync(file, { force: true });
    } catch (error) {
      this.log.warn(`An instruction file was not removed: ${messageOf(error)}`);
    }
  }
}
