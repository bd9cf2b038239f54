// What programs and people outside rely on, read from the built product.
import { readFileSync } from 'node:fs';
import { dist, readJson } from './paths.mjs';

const kebab = name => name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`).replaceAll('_', '-');

function commandOf({ cli, input = {}, title, description }) {
  const { properties = {}, required = [] } = input;
  const { arguments: positional = [], flags = {}, aliases = [] } = cli;
  const spell = name => name.toUpperCase() + (properties[name]?.type === 'array' ? '...' : '');
  return {
    name: cli.command,
    aliases,
    summary: description ?? title,
    arguments: positional.map(name => (required.includes(name) ? spell(name) : `[${spell(name)}]`)),
    flags: Object.keys(properties)
      .filter(name => !positional.includes(name))
      .map(name => flags[name] ?? `--${kebab(name)}`),
  };
}

export function readSurface() {
  const built = name => JSON.parse(readFileSync(`${dist}/${name}`, 'utf8'));
  const manifests = [
    readJson('src/core/actions/plugin.json'),
    ...built('plugins/index.json').map(({ manifest }) => manifest),
  ];
  const actions = manifests.flatMap(({ id, actions: own = [] }) =>
    own.map(action => ({ ...action, plugin: id })),
  );
  const on = surface => actions.filter(({ surfaces }) => surfaces.includes(surface));
  const { contributes } = built('package.json');
  const byName = (a, b) => (a.name < b.name ? -1 : 1);
  return {
    plugins: manifests.slice(1),
    actions,
    cli: on('cli')
      .filter(({ cli }) => cli)
      .map(commandOf)
      .sort(byName),
    tools: on('mcp')
      .map(action => ({ ...action, name: action.tool ?? action.id.replace(/[.-]/g, '_') }))
      .sort(byName),
    commands: [
      ...new Set([
        ...contributes.commands.map(({ command }) => command),
        ...on('editor').map(({ id }) => `vectorWorkbench.${id}`),
      ]),
    ].sort(),
    editorSettings: contributes.configuration.properties,
  };
}
