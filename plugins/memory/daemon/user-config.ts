// The user's own file says where the daemon is and how to start it. Neither ever comes from the repository.
import { mkdir, readFile, realpath, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  WorkbenchError,
  codeOf,
  isRecord,
  messageOf,
  parseYaml,
  setYamlValue,
  type Project,
} from '../../../src/api';
import type { Context } from '../store';

export interface DaemonConfig {
  /** Without a final slash. */
  endpoint: string;
  timeoutMs: number;
  /** A program and its arguments. */
  start: string[];
}

const DEFAULTS = { endpoint: 'http://127.0.0.1:9999', timeout: 5, start: ['mnemonic', 'start'] };

const fileOf = ({ userFolder }: Project): string => join(userFolder, 'config.yaml');

function textOf(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(error => (codeOf(error) === 'ENOENT' ? '' : Promise.reject(error)));
}

export async function readDaemonConfig(project: Project): Promise<DaemonConfig> {
  const file = fileOf(project);
  try {
    const { value } = parseYaml(await textOf(file));
    const section = (isRecord(value) ? value.memory : value) ?? {};
    if (!isRecord(section)) throw new Error('"memory" must be a map of settings.');
    const { endpoint, timeout, start }: Record<string, unknown> = { ...DEFAULTS, ...section };
    if (typeof endpoint !== 'string' || !/^https?:\/\/[^@?#]+$/.test(endpoint) || !URL.canParse(endpoint))
      throw new Error(`memory.endpoint must be an address such as ${DEFAULTS.endpoint}.`);
    if (typeof timeout !== 'number' || !(timeout > 0 && timeout <= 600))
      throw new Error('memory.timeout must be a number of seconds, up to 600.');
    if (!Array.isArray(start) || start.length === 0)
      throw new Error('memory.start must be a list of a program and its arguments.');
    return {
      endpoint: endpoint.replace(/\/+$/, ''),
      timeoutMs: Math.ceil(timeout * 1000),
      start: start.map(String),
    };
  } catch (error) {
    throw new WorkbenchError('config', `${file}: ${messageOf(error)}`);
  }
}

/** Lets the editor's setting reach the command line and MCP. Undefined goes back to the default. */
export async function saveEndpoint({ project, files }: Context, endpoint: string | undefined): Promise<void> {
  const folder = project.userFolder;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  async function write(): Promise<void> {
    const file = await realpath(fileOf(project)).catch(() => fileOf(project));
    const before = await textOf(file);
    const after = setYamlValue(before, ['memory', 'endpoint'], endpoint);
    if (after === before) return;
    await writeFile(`${file}.new`, after, { mode: 0o600 });
    await rename(`${file}.new`, file);
  }
  await files.withLock('config.yaml', write, { folder });
}
