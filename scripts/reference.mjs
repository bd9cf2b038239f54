// `npm run reference` writes docs/reference.md from the manifests. A test fails while it is out of date.
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { fromRoot } from './build/paths.mjs';
import { readSurface } from './build/surface.mjs';

const code = text => `\`${text}\``;
const cell = (text = '') => text.replaceAll('|', '\\|').replace(/\s*\n\s*/g, ' ');
const table = (heads, rows) =>
  [heads, heads.map(() => '---'), ...rows]
    .map(row => `| ${row.map(text => cell(text)).join(' | ')} |`)
    .join('\n');
const defaultOf = schema => (schema.default === undefined ? '' : code(JSON.stringify(schema.default)));
const meaningOf = schema =>
  [schema.markdownDescription ?? schema.description, schema.enum?.map(code).join(', ')]
    .filter(Boolean)
    .join(' ');

function settingsOf(prefix, { properties = {} } = {}) {
  return Object.entries(properties).flatMap(([name, schema]) =>
    schema.properties
      ? settingsOf(`${prefix}.${name}`, schema)
      : [[code(`${prefix}.${name}`), defaultOf(schema), meaningOf(schema)]],
  );
}

export function referenceText() {
  const { cli, tools, plugins, editorSettings } = readSurface();
  const argumentsOf = ({ properties = {}, required = [] } = {}) =>
    Object.keys(properties)
      .map(name => code(required.includes(name) ? name : `${name}?`))
      .join(' ');
  return `# Reference

Written by \`npm run reference\` from the plugins' manifests.

## Command line

Every command takes \`--root DIR\`, \`--json\` and \`--allow-plugins\`, and \`--help\` explains its flags. Exit code 0 is success,
1 a refusal or errors found, and 2 wrong usage. With \`--json\` a failure prints \`{"error":{"code","message"}}\`. Times are ISO 8601. Paths
are relative to the project, but a task's are relative to the task folder, and Vector's tools give absolute ones. Put \`--\`
before an argument that starts with a dash. \`vwb action run ID --input JSON\` runs any action, and
\`vwb mcp [--toolsets PLUGINS] [--job JOB] [--allow-run]\` serves MCP.

${table(
  ['Command', 'Flags', 'Does'],
  cli.map(command => [
    code([command.name, ...command.arguments].join(' ')),
    command.flags.map(code).join(' '),
    command.summary,
  ]),
)}

## MCP tools

A tool whose effect is \`run\` is offered only with \`--allow-run\`. Every tool also takes \`root_dir\`.

${table(
  ['Tool', 'Effect', 'Arguments', 'Does'],
  tools.map(tool => [code(tool.name), tool.effect, argumentsOf(tool.input), tool.description ?? tool.title]),
)}

## Plugins

Each is on unless \`.vector/workbench.yaml\` says \`ID: false\` under \`plugins\`.

${table(
  ['Plugin', 'Requires', 'Does'],
  plugins.map(({ id, requires = [], description }) => [code(id), requires.map(code).join(' '), description]),
)}

## Team settings

In \`.vector/workbench.yaml\`, under \`plugins\`.

${table(
  ['Setting', 'Default', 'Meaning'],
  plugins.flatMap(({ id, settings }) => settingsOf(id, settings)),
)}

## Editor settings

${table(
  ['Setting', 'Default', 'Meaning'],
  Object.entries(editorSettings).map(([name, schema]) => [code(name), defaultOf(schema), meaningOf(schema)]),
)}
`;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href)
  writeFileSync(fromRoot('docs/reference.md'), referenceText());
