import { posix } from 'node:path';
import type { Files } from '../../src/api';
import { TYPES_PATH, documentAt } from '../documents/contract';
import { starterDocuments } from './documents';
import { REGISTRATIONS, vaultSettings } from './settings';

export interface SetUp {
  created: string[];
  skipped: string[];
  /** What is left for the user to do. */
  notes: string[];
}

/** Whether a document has this one's code already, in any status or category and under any slug. */
async function isCodeTaken(files: Files, base: string, path: string): Promise<boolean> {
  const wanted = documentAt(path);
  const holds = async (folder: string, depth: number): Promise<boolean> => {
    for (const { name, kind } of await files.children(posix.join(base, folder))) {
      const child = `${folder}/${name}`;
      if (
        kind === 'folder'
          ? depth > 0 && (await holds(child, depth - 1))
          : Number(documentAt(child)?.code) === Number(wanted?.code)
      )
        return true;
    }
    return false;
  };
  return wanted !== undefined && holds(`doc/${wanted.type}`, 2);
}

export function starterVault(name: string): Record<string, string> {
  return { ...vaultSettings(), ...starterDocuments(name.trim().replace(/\s+/g, ' ')) };
}

/** Which of the starter's files are missing below `base`. It writes nothing. */
export async function planSetUp(
  files: Files,
  base: string,
  starter: Record<string, string>,
): Promise<{ missing: string[]; notes: string[] }> {
  // A vault's own dashboards know its types, and the starter's would not.
  const isVault = await files.kind(posix.join(base, TYPES_PATH));
  const [missing, notes]: [string[], string[]] = [[], []];
  for (const path of Object.keys(starter)) {
    const target = posix.join(base, path);
    if (await files.kind(target)) {
      if (
        path in REGISTRATIONS &&
        !/mcp-vector|vector-workbench/.test(await files.read(target).catch(() => ''))
      )
        notes.push(`${target} was left alone. Run "vwb agent register" to add our MCP server to it.`);
    } else if (!(isVault && path.includes('/dashboards/')) && !(await isCodeTaken(files, base, path)))
      missing.push(path);
  }
  return { missing, notes };
}

export async function setUp(files: Files, base: string, starter: Record<string, string>): Promise<SetUp> {
  const { missing, notes } = await planSetUp(files, base, starter);
  const edits = missing.map(path => ({
    path: posix.join(base, path),
    change: (present: string | undefined) => present ?? starter[path],
  }));
  const created = (await files.edit(edits)).map(({ path }) => path);
  const skipped = Object.keys(starter)
    .map(path => posix.join(base, path))
    .filter(path => !created.includes(path));
  return { created, skipped, notes };
}
