// `npm run reference` adds what is new in the public surface to test/compatibility/surface.txt.
// It never removes a line: each is a promise, which a test holds every later build to.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { dist, fromRoot } from './build/paths.mjs';
import { readSurface } from './build/surface.mjs';

export const PINNED = fromRoot('test/compatibility/surface.txt');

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

/** Each declaration, and each member of an interface, without comments. */
async function apiFacts() {
  const { default: ts } = await import('typescript');
  const printer = ts.createPrinter({ removeComments: true });
  return ['api', 'testing'].flatMap(name => {
    const file = ts.createSourceFile(
      `${name}.d.ts`,
      readFileSync(`${dist}/types/${name}.d.ts`, 'utf8'),
      ts.ScriptTarget.Latest,
    );
    const print = node => printer.printNode(ts.EmitHint.Unspecified, node, file).replace(/\s+/g, ' ');
    return file.statements
      .filter(statement => statement.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword))
      .flatMap(statement => {
        // Member by member, so that a new one breaks no promise.
        const holder = ts.isTypeAliasDeclaration(statement) ? statement.type : statement;
        return ts.isInterfaceDeclaration(holder) || ts.isTypeLiteralNode(holder)
          ? holder.members.map(member => `${name} ${statement.name.text}: ${print(member)}`)
          : [`${name} ${print(statement)}`];
      });
  });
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
    ...(await apiFacts()),
  ];
}

export const pinnedFacts = () =>
  existsSync(PINNED) ? readFileSync(PINNED, 'utf8').split(/\r?\n/).filter(Boolean) : [];

if (import.meta.url === pathToFileURL(process.argv[1]).href)
  writeFileSync(PINNED, `${[...new Set([...pinnedFacts(), ...(await surfaceFacts())])].sort().join('\n')}\n`);
