// Where the records are: the folders that a config names, and the usual ones.
import { posix } from 'node:path';
import {
  isRecord,
  lineAt,
  parseYaml,
  problemFrom,
  withoutBom,
  type Files,
  type Problem,
} from '../../src/api';

const ADR_DIR = '.adr-dir';
const LOG4BRAINS = '.log4brains.yml';
const SETTINGS = '.vector/workbench.yaml';
const USUAL = ['doc', 'docs', '.'].flatMap(top =>
  ['adr', 'adrs', 'decisions', 'architecture/decisions', 'architecture/adr'].map(name =>
    posix.join(top, name),
  ),
);

/** A change to one of these may change which folders there are. */
export const FOLDER_PATHS = [ADR_DIR, LOG4BRAINS, ...USUAL];

interface Named {
  /** Each folder, with the config that names it and its spelling there. */
  folders: { folder: string; path: string; written: string }[];
  problems: Problem[];
}

async function namedFolders(files: Files, settings: readonly string[]): Promise<Named> {
  const [plain = '', yaml = ''] = await Promise.all(
    [ADR_DIR, LOG4BRAINS].map(path => files.read(path).catch(() => '')),
  );
  const problems: Problem[] = [];
  let project: unknown;
  try {
    const { value } = parseYaml(yaml);
    project = isRecord(value) && value.project;
  } catch (error) {
    problems.push({ ...problemFrom(error, LOG4BRAINS), severity: 'warning' });
  }
  const projects = isRecord(project) ? [project, project.packages].flat().filter(isRecord) : [];
  const namedIn = (path: string, names: readonly unknown[]): Named['folders'] =>
    names.flatMap(written =>
      written && typeof written === 'string'
        ? [{ folder: posix.join(written.replaceAll('\\', '/'), '.'), path, written }]
        : [],
    );
  const folders = [
    ...namedIn(SETTINGS, settings),
    ...namedIn(ADR_DIR, [withoutBom(plain).trim()]),
    ...namedIn(
      LOG4BRAINS,
      projects.map(({ adrFolder }) => adrFolder),
    ),
  ];
  return { folders, problems };
}

const isFolder = async (files: Files, path: string): Promise<boolean> =>
  (await files.kind(path).catch(() => undefined)) === 'folder';

/** Those that exist, the named ones first. */
export async function findFolders(files: Files, settings: readonly string[]): Promise<string[]> {
  const named = (await namedFolders(files, settings)).folders.map(({ folder }) => folder);
  const found = [];
  for (const folder of new Set([...named, ...USUAL])) if (await isFolder(files, folder)) found.push(folder);
  return found;
}

/** A slip in a config would silently hide every record. */
export async function folderProblems(files: Files, settings: readonly string[]): Promise<Problem[]> {
  const { folders, problems } = await namedFolders(files, settings);
  for (const { folder, path, written } of folders) {
    if (await isFolder(files, folder)) continue;
    const text = await files.read(path).catch(() => '');
    problems.push({
      path,
      line: lineAt(text, Math.max(0, text.indexOf(written))),
      rule: 'missing-file',
      severity: 'warning',
      message: `The project has no folder "${written}", so no ADRs are read from it.`,
    });
  }
  return problems;
}
