// `npm run reference` adds what is new in the public surface to surface.txt and results.txt in test/compatibility/.
// It never removes a line: each is a promise, which a test holds every later build to.
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { dist, fromRoot } from './build/paths.mjs';
import { SERVICES, SERVICES_MARK, sourceOf, typesBehind } from './build/service-typings.mjs';
import { readSurface } from './build/surface.mjs';

const fileOf = name => fromRoot(`test/compatibility/${name}`);

/** One line for each thing that a schema accepts, so that accepting more changes no line. */
function factsOf(name, { type = 'anything', enum: values, properties = {}, items, required } = {}) {
  return [
    ...(values
      ? values.map(value => `${name} takes ${JSON.stringify(value)}`)
      : [type].flat().map(one => `${name} takes ${one}`)),
    ...(type === 'object' ? [`${name} requires ${required?.toSorted().join(', ') || 'nothing'}`] : []),
    ...Object.entries(properties).flatMap(([key, schema]) => factsOf(`${name}.${key}`, schema)),
    ...(items ? factsOf(`${name}[]`, items) : []),
  ];
}

/** A type that gains optional members, as `& Partial<More>`, still keeps the promise of its shorter form. */
function withoutOptionalTails(declaration) {
  const shorter = declaration.replace(/ & Partial<\w+>;$/, ';');
  return shorter === declaration ? [declaration] : [declaration, ...withoutOptionalTails(shorter)];
}

/** Each declaration, and each member of an interface, without comments. */
async function apiFacts() {
  const { default: ts } = await import('typescript');
  const printer = ts.createPrinter({ removeComments: true });
  function parse(path) {
    const [own] = readFileSync(path, 'utf8').split(SERVICES_MARK);
    return ts.createSourceFile(path, own, ts.ScriptTarget.Latest);
  }
  function factsIn(file, statements, label) {
    const print = node => printer.printNode(ts.EmitHint.Unspecified, node, file).replace(/\s+/g, ' ');
    return statements
      .filter(statement => statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword))
      .flatMap(statement => {
        const isType = ts.isTypeAliasDeclaration(statement) || ts.isInterfaceDeclaration(statement);
        // Member by member, so that a new one breaks no promise.
        const { members, heritageClauses = [] } = isType ? (statement.type ?? statement) : {};
        return members?.length > 0
          ? [...heritageClauses, ...members]
              .filter(part => !part.getFullText(file).includes('@internal'))
              .map(part => `${label} ${statement.name.text}: ${print(part).trim()}`)
          : withoutOptionalTails(print(statement)).map(text => `${label} ${text}`);
      });
  }
  return [
    ...['api', 'testing'].flatMap(name => {
      const file = parse(`${dist}/types/${name}.d.ts`);
      return factsIn(file, file.statements, name);
    }),
    ...Object.entries(SERVICES).flatMap(([id, root]) => {
      const file = ts.createSourceFile(id, sourceOf(id), ts.ScriptTarget.Latest);
      const types = typesBehind(ts, file, root).filter(statement => !ts.isVariableStatement(statement));
      return factsIn(file, types, `service ${id}`);
    }),
  ];
}

/** The codes that editor-free code fails with, which `--json` prints. */
function errorFacts() {
  return ['src', 'plugins']
    .flatMap(folder => readdirSync(fromRoot(folder), { recursive: true }).map(path => `${folder}/${path}`))
    .filter(path => path.endsWith('.ts') && !/[\\/](vscode|view|webview)[\\/]/.test(path))
    .flatMap(path => [
      ...readFileSync(fromRoot(path), 'utf8').matchAll(/new WorkbenchError\(\s*'([a-z-]+)'/g),
    ])
    .map(([, code]) => `error ${code}`);
}

export async function surfaceFacts() {
  const { plugins, actions, cli, tools, commands, editorSettings } = readSurface();
  return [
    ...cli.flatMap(({ name, aliases, arguments: words, flags }) => [
      `cli ${name}`,
      ...words.map((word, index) => `cli ${name}: argument ${index + 1} is ${word}`),
      ...[...aliases, ...flags].map(word => `cli ${name}: ${word}`),
    ]),
    ...actions.flatMap(({ id, effect, input = { type: 'object' } }) => [
      `action ${id} is ${effect}`,
      ...factsOf(`action ${id}`, input),
    ]),
    ...tools.map(({ name, id }) => `tool ${name} is the action ${id}`),
    ...commands.map(command => `command ${command}`),
    ...plugins.flatMap(({ id, settings, blocks = [] }) => [
      `plugin ${id}`,
      ...(settings ? factsOf(`setting ${id}`, settings) : []),
      ...blocks.flatMap(({ language, schema }) => factsOf(`fence ${language}`, schema)),
    ]),
    ...Object.entries(editorSettings).flatMap(([name, schema]) => factsOf(`setting ${name}`, schema)),
    ...errorFacts(),
    ...(await apiFacts()),
  ];
}

export const pinnedFacts = name => readFileSync(fileOf(name), 'utf8').split(/\r?\n/).filter(Boolean);

export function pin(name, facts) {
  writeFileSync(fileOf(name), `${[...new Set([...pinnedFacts(name), ...facts])].sort().join('\n')}\n`);
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  pin('surface.txt', await surfaceFacts());
  // Results come from running the programs, which the test does.
  const args = [fromRoot('node_modules/vitest/vitest.mjs'), 'run', '--project=slow', 'compatibility/results'];
  const env = { ...process.env, VWB_PIN: 'true' };
  process.exitCode =
    spawnSync(process.execPath, args, { cwd: fromRoot('.'), env, stdio: 'inherit' }).status ?? 1;
}
