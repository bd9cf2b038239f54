// Packs dist/ as dist/vector-workbench.vsix.
import { readFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import { dist, fromRoot, writeDist } from './build/paths.mjs';

// The extension's page cannot follow links into the repository, so they become plain text.
const readme = readFileSync(fromRoot('README.md'), 'utf8');
writeDist(
  'README.md',
  readme.replace(/!\[[^\]]*\]\([^)]*\)/g, '').replace(/\[([^\]]*)\]\((?!https:)[^)]*\)/g, '$1'),
);
writeDist('.vscodeignore', '*.vsix\n.vscodeignore\ntesting.cjs\n');
await createVSIX({
  cwd: dist,
  packagePath: `${dist}/vector-workbench.vsix`,
  dependencies: false,
  allowMissingRepository: true,
});
