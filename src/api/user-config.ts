// The user's own config.yaml, which all hosts share. It holds what must never come from a repository.
import { mkdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText } from './decode';
import { WorkbenchError, codeOf, messageOf } from './errors';
import type { Files } from './files';
import type { Project } from './host';
import { replaceFile } from './replace-file';
import { isRecord, parseYaml, setYamlValue } from './text';

const NAME = 'config.yaml';

const userConfigFile = ({ userFolder }: Project): string => join(userFolder, NAME);

function textOf(file: string): Promise<string> {
  return readFile(file).then(
    bytes => decodeText(bytes),
    error => (codeOf(error) === 'ENOENT' ? '' : Promise.reject(error)),
  );
}

function faultIn(project: Project, error: unknown): WorkbenchError {
  return new WorkbenchError('config', `${userConfigFile(project)}: ${messageOf(error)}`);
}

/** Gives `read` one section of the file, empty if it is missing. Whatever either throws then names the file. */
export async function readUserConfig<Value>(
  project: Project,
  section: string,
  read: (settings: Record<string, unknown>) => Value,
): Promise<Value> {
  try {
    const { value } = parseYaml(await textOf(userConfigFile(project)));
    const settings = (isRecord(value) ? value[section] : value) ?? {};
    if (!isRecord(settings)) throw new Error(`"${section}" must be a map of settings.`);
    return read(settings);
  } catch (error) {
    throw faultIn(project, error);
  }
}

/** Sets one entry, or removes it for `undefined`. Every other byte stays, and so does a symlink. */
export async function setUserConfig(
  { project, files }: { project: Project; files: Files },
  path: readonly [section: string, key: string],
  value: string | undefined,
): Promise<void> {
  async function write(): Promise<void> {
    const file = await realpath(userConfigFile(project)).catch(() => userConfigFile(project));
    const before = await textOf(file);
    const after = setYamlValue(before, path, value);
    if (after === before) return;
    replaceFile(file, after, { mode: 0o600 });
  }
  const folder = project.userFolder;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await files.withLock(NAME, write, { folder }).catch(error => Promise.reject(faultIn(project, error)));
}
