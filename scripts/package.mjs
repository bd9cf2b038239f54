// Packs dist/ as dist/vector-workbench.vsix.
import { readFileSync, statSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import { dist, fromRoot, writeDist } from './build/paths.mjs';

const VSIX = `${dist}/vector-workbench.vsix`;

// A build removes the last package.
if (statSync(VSIX, { throwIfNoEntry: false })?.mtimeMs > statSync(fromRoot('README.md')).mtimeMs)
  process.exit(0);

// The extension's page cannot follow links into the repository, so they become plain text.
const readme = readFileSync(fromRoot('README.md'), 'utf8');
writeDist(
  'README.md',
  readme.replace(/!\[[^\]]*\]\([^)]*\)/g, '').replace(/\[([^\]]*)\]\((?!https:)[^)]*\)/g, '$1'),
);
writeDist('.vscodeignore', '*.vsix\n.vscodeignore\n.stamp\ntesting.cjs\n');
await createVSIX({
  cwd: dist,
  packagePath: VSIX,
  dependencies: false,
  allowMissingRepository: true,
});
