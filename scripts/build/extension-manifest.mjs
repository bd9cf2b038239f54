import { readJson } from './paths.mjs';

/** Phrased as "not off", so that a welcome view shows before the extension has started. */
const gated = (entry, id) => {
  const on = `!vectorWorkbench.off.${id}`;
  return { ...entry, when: entry.when ? `${on} && (${entry.when})` : on };
};

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function gate(
  {
    commands = [],
    menus = {},
    views = {},
    viewsWelcome = [],
    keybindings = [],
    chatParticipants = [],
    ...rest
  },
  id,
) {
  const all = entries => entries.map(entry => gated(entry, id));
  const listed = menus.commandPalette ?? [];
  const unlisted = commands.filter(({ command }) => !listed.some(entry => entry.command === command));
  return {
    ...rest,
    commands: commands.map(command => ({ category: 'Vector', ...command })),
    menus: mapValues(
      { ...menus, commandPalette: [...listed, ...unlisted.map(({ command }) => ({ command }))] },
      all,
    ),
    views: mapValues(views, all),
    viewsWelcome: all(viewsWelcome),
    keybindings: all(keybindings),
    // By id, so that several plugins can add commands to one participant.
    chatParticipants: Object.fromEntries(
      chatParticipants.map(entry => [entry.id, { ...entry, commands: all(entry.commands ?? []) }]),
    ),
  };
}

/** The palette offers the commands marked `primary`, which may be a condition, and the rest after More Commands. */
function trimPalette(contributes) {
  const { commands, menus } = contributes;
  menus.commandPalette = commands.map(({ command, primary }) => {
    const { when } = menus.commandPalette.find(entry => entry.command === command) ?? {};
    const shown = primary !== true && ['vectorWorkbench.allCommands', primary].filter(Boolean).join(' || ');
    const clauses = [shown, when].filter(Boolean).map(clause => `(${clause})`);
    return { command, when: clauses.join(' && ') || undefined };
  });
  contributes.commands = commands.map(({ primary: _primary, ...command }) => command);
}

function merge(into, from) {
  for (const [key, value] of Object.entries(from)) {
    if (Array.isArray(value)) into[key] = [...(into[key] ?? []), ...value];
    else into[key] = typeof value === 'object' && value !== null ? merge(into[key] ?? {}, value) : value;
  }
  return into;
}

/** The host's own manifest, plus each plugin's contributions gated on that plugin being on. */
export function extensionManifest({ name, version, description, license }, plugins) {
  const manifest = { name, version, description, license, ...readJson('src/hosts/vscode/extension.json') };
  const markers = [
    '.vector',
    ...plugins.flatMap(({ manifest: own }) => [own.projectMarkers ?? [], own.activationMarkers ?? []].flat()),
  ];
  manifest.activationEvents = markers.map(marker => `workspaceContains:${marker}`);
  for (const {
    manifest: { id, vscode },
  } of plugins) {
    if (vscode) merge(manifest.contributes, gate(vscode, id));
  }
  trimPalette(manifest.contributes);
  // Views may carry an `order`, which VS Code does not know: it shows them as listed.
  manifest.contributes.views = mapValues(manifest.contributes.views, views =>
    views.toSorted((a, b) => (a.order ?? 50) - (b.order ?? 50)).map(({ order: _order, ...view }) => view),
  );
  manifest.contributes.chatParticipants = Object.values(manifest.contributes.chatParticipants ?? {});
  const { properties } = manifest.contributes.configuration;
  manifest.capabilities.untrustedWorkspaces.restrictedConfigurations = Object.keys(properties);
  return manifest;
}
