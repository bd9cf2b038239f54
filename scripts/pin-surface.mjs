// `npm run reference` adds what is new in the public surface to surface.txt and results.txt in test/compatibility/.
// It never removes a line: each is a promise, which a test holds every later build to.
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { dist, fromRoot } from './build/paths.mjs';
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

/** The services that the manual promises to a team's plugin, besides those in the API's own typings. */
const SERVICES = {
  'agent-launcher': 'AgentLauncher',
  citations: 'CitationService',
  documents: 'DocumentsService',
  gates: 'GateService',
  git: 'GitService',
  guidance: 'GuidanceService',
  memory: 'MemoryService',
  search: 'SearchService',
  tasks: 'TaskTracker',
  workflows: 'WorkflowService',
};

/** The type called `root`, and the types of the same file that it mentions, however indirectly. */
function typesBehind(root, declarations) {
  const reached = new Set(declarations.filter(({ name }) => name === root));
  for (const { facts } of reached)
    for (const other of declarations)
      if (facts.some(fact => new RegExp(`\\b${other.name}\\b`).test(fact))) reached.add(other);
  return [...reached];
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
  function declarationsIn(path, label) {
    const file = ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest);
    const print = node => printer.printNode(ts.EmitHint.Unspecified, node, file).replace(/\s+/g, ' ');
    return file.statements
      .filter(statement => statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword))
      .map(statement => {
        const isType = ts.isTypeAliasDeclaration(statement) || ts.isInterfaceDeclaration(statement);
        const name = isType ? statement.name.text : undefined;
        // Member by member, so that a new one breaks no promise.
        const { members, heritageClauses = [] } = isType ? (statement.type ?? statement) : {};
        const parts = members?.length > 0 && [...heritageClauses, ...members];
        const facts = parts
          ? parts.map(part => `${label} ${name}: ${print(part).trim()}`)
          : withoutOptionalTails(print(statement)).map(text => `${label} ${text}`);
        return { name, facts };
      });
  }
  return [
    ...['api', 'testing'].flatMap(name => declarationsIn(`${dist}/types/${name}.d.ts`, name)),
    ...Object.entries(SERVICES).flatMap(([id, root]) =>
      typesBehind(
        root,
        declarationsIn(fromRoot(`plugins/${id}/contract.ts`), `service ${id}`).filter(({ name }) => name),
      ),
    ),
  ].flatMap(({ facts }) => facts);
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
