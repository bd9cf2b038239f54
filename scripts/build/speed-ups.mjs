// Rewrites that keep the meaning of some code and make it faster. One that no longer matches changes nothing.
import { readFile } from 'node:fs/promises';

const rewrite = (name, filter, pattern, replacement, loader) => ({
  name,
  setup(bundler) {
    bundler.onLoad({ filter }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(pattern, replacement),
      loader,
    }));
  },
});

export const speedUps = [
  // markdown-it ships its class fields compiled to a helper call each, which is a fifth of the time of indexing.
  rewrite(
    'plain fields',
    /[\\/]markdown-it\.mjs$/,
    /_defineProperty\(\s*this,(?:\s|\/\*\*[^]*?\*\/)*"(\w+)",/g,
    '(this.$1 =',
  ),
  // js-yaml spreads its options into its state. V8 gives each such object a new shape, which makes short texts
  // eight times as slow to parse. No option has the name of a field, so the order is free.
  rewrite(
    'one shape of state',
    /[\\/]js-yaml\.mjs$/,
    /const state = \{\s*\.\.\.(DEFAULT_\w+),\s*\.\.\.options,([^;]*?)\};/g,
    'const state = Object.assign({$2}, $1, options);',
  ),
  // As an ES import, the editor's API would be copied, member by member, for each file that names it.
  rewrite(
    'plain vscode',
    /[\\/]vscode[\\/].*\.ts$/,
    "import * as vscode from 'vscode';",
    "const vscode = require('vscode');",
    'ts',
  ),
];
