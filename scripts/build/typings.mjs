// Writes the API as one declaration file that imports nothing, so that a team's plugin can carry a copy.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fromRoot, writeDist } from './paths.mjs';
import { contractOf, declareServices, serviceFiles } from './service-typings.mjs';

/** Modules of src/api that team plugins are not promised. `editor` is for `vscode/` parts, which only built-in ones have. */
const INTERNAL = /(^|\/)(editor|index|library|yaml-tree)\.ts$/;
/** The contracts that they are promised whole. */
const CONTRACTS = ['validation', 'codelens', 'views'].map(contractOf);

const PREAMBLE = `/* eslint-disable */
// The plugin API of Vector Workbench. Generated; "vwb plugin new" writes the current one.

/** An rxjs Observable. */
export interface Observable<T> {
  subscribe(next: (value: T) => void): { unsubscribe(): void };
}
/** A markdown-it instance. */
type MarkdownIt = any;
type Env = Record<string, unknown>;
/** Node's streams and buffers. */
type Readable = any;
type Writable = any;
type Buffer = Uint8Array;
`;

const read = path => readFileSync(fromRoot(path), 'utf8');

async function declare() {
  const { default: ts } = await import('typescript');
  return (path, source) => {
    const compilerOptions = { stripInternal: true, target: ts.ScriptTarget.ES2023 };
    return ts.transpileDeclaration(source, { fileName: path, compilerOptions }).outputText;
  };
}

async function generate(apiFiles) {
  const declarationOf = await declare();
  const withoutImports = text =>
    text.replace(/^(import|export) [^;(=]* from '[^']*';\n|^export \{\};\n/gm, '');
  // A team plugin names a service by its id, and cannot import a token.
  const withoutTokens = text => text.replace(/^export const \w+ = token<.*\n/gm, '');
  const api = apiFiles.map(path => withoutImports(declarationOf(path, withoutTokens(read(path))))).join('\n');
  return {
    api:
      PREAMBLE +
      api.replace("typeof import('./library')", `{ ${valuesIn(api)} }`) +
      (await declareServices()),
    testing: declarationOf('testing.ts', read('src/testing/index.ts')).replace("'../api'", "'./api.js'"),
  };
}

function valuesIn(declarations) {
  const names = [...declarations.matchAll(/^export declare (?:function|class|const) (\w+)/gm)].map(
    ([, name]) => name,
  );
  return names
    .filter(name => name !== 'defineView')
    .map(name => `${name}: typeof ${name};`)
    .join(' ');
}

/** Loading TypeScript doubles the time of a build, so the result is kept until a source changes. */
export async function writeTypings() {
  const apiFiles = readdirSync(fromRoot('src/api'), { recursive: true })
    .map(name => `src/api/${name.replaceAll('\\', '/')}`)
    .filter(path => path.endsWith('.ts') && !INTERNAL.test(path))
    .sort()
    .concat(CONTRACTS);
  const scripts = ['scripts/build/typings.mjs', 'scripts/build/service-typings.mjs'];
  const inputs = [...apiFiles, ...serviceFiles(), 'src/testing/index.ts', ...scripts].map(read).join('\0');
  const cached = fromRoot(
    'node_modules/.cache/typings',
    `${createHash('sha256').update(inputs).digest('hex')}.json`,
  );
  if (!existsSync(cached)) {
    mkdirSync(dirname(cached), { recursive: true });
    writeFileSync(cached, JSON.stringify(await generate(apiFiles)));
  }
  for (const [name, text] of Object.entries(JSON.parse(readFileSync(cached, 'utf8'))))
    writeDist(`types/${name}.d.ts`, text);
}
