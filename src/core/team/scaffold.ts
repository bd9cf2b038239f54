import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../../api';

const PLACEHOLDER = 'new-plugin';

/** The files of a new plugin, by name: those in the installation's `scaffold/`, and the API's typings. */
export function scaffoldFiles(installFolder: string, id: string): Record<string, string> {
  const folder = join(installFolder, 'scaffold');
  const files = readdirSync(folder).map(
    name => [name, decodeText(readFileSync(join(folder, name))).replaceAll(PLACEHOLDER, id)] as const,
  );
  return {
    ...Object.fromEntries(files),
    'workbench.d.ts': decodeText(readFileSync(join(installFolder, 'types', 'api.d.ts'))),
  };
}
