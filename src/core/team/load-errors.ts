// Node words an error in terms of the cached copy of a plugin, and gives no place at all for a syntax error.
import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { WorkbenchError, codeOf, messageOf } from '../../api';
import type { Snapshot } from './snapshot';

interface Place {
  file: string;
  line: number;
}

async function findSyntaxError(snapshot: Snapshot): Promise<Place | undefined> {
  const { parse } = await import('acorn');
  const own = [...snapshot.files.keys()].filter(
    name => /\.m?js$/.test(name) && !name.includes('node_modules/'),
  );
  for (const file of own.includes('index.js') ? ['index.js', ...own] : own) {
    try {
      parse(snapshot.text(file), { ecmaVersion: 'latest', sourceType: 'module' });
    } catch (error) {
      return { file, line: (error as { loc?: { line: number } }).loc?.line ?? 1 };
    }
  }
  return undefined;
}

function findInStack(error: unknown, copy: string): Place | undefined {
  const [, frame = ''] = (error instanceof Error ? (error.stack ?? '') : '').split(
    `${pathToFileURL(copy).href}/`,
  );
  const [, file, line] = /^([^:\s]+):(\d+)/.exec(frame) ?? [];
  return file ? { file: decodeURIComponent(file), line: Number(line) } : undefined;
}

function hintFor(error: unknown): string {
  if (codeOf(error) === 'ERR_MODULE_NOT_FOUND')
    return '. A plugin imports its own files, with their extension, its own node_modules and node: modules.';
  return messageOf(error).includes('in ES module scope') ? '. Use import and export.' : '';
}

/** Restates an error of the code in `copy` in terms of `folder`, the project path that its author edits. */
export async function explainLoadError(
  error: unknown,
  { snapshot, copy, folder }: { snapshot: Snapshot; copy: string; folder: string },
): Promise<WorkbenchError> {
  const place =
    findInStack(error, copy) ?? (error instanceof SyntaxError ? await findSyntaxError(snapshot) : undefined);
  const reason = messageOf(error)
    .replace(/\nThis file is being treated as an ES module.*/s, '')
    .replaceAll(copy + sep, () => `${folder}/`);
  return new WorkbenchError('invalid-plugin', reason + hintFor(error), {
    path: place && `${folder}/${place.file}`,
    line: place?.line,
    cause: error,
  });
}
