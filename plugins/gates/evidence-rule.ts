import { parseJsonObject, problemFrom, type Files, type Problem } from '../../src/api';
import { EVIDENCE_FOLDER, EVIDENCE_FORMAT } from '../citations/contract';
import type { Rule } from '../validation/contract';

async function damagedIn(files: Files, folder: string, depth: number): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { name, kind } of await files.children(folder)) {
    const path = `${folder}/${name}`;
    try {
      if (kind === 'folder' && depth > 0) problems.push(...(await damagedIn(files, path, depth - 1)));
      else if (name.endsWith('.json')) parseJsonObject(await files.read(path), path, EVIDENCE_FORMAT);
    } catch (error) {
      problems.push(problemFrom(error, path));
    }
  }
  return problems;
}

/** A record that cannot be read counts as none, which would otherwise go unexplained. */
export function evidenceRule(files: Files): Rule {
  return {
    id: 'evidence',
    check: () => damagedIn(files, EVIDENCE_FOLDER, 2).catch(error => [problemFrom(error, EVIDENCE_FOLDER)]),
  };
}
