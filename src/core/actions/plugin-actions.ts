import {
  WorkbenchError,
  didYouMean,
  isRecord,
  parseYaml,
  setYamlValue,
  type PluginContext,
  type PluginStatus,
} from '../../api';
import { TOGGLES_PATH } from '../plugins/toggles';
import { scaffoldFiles } from '../team/scaffold';
import { hasCode } from '../team/team-manifest';
import { TEAM_FOLDER, TeamPlugins } from '../team/team-plugins';
import type { Workbench } from '../workbench';
import { requireConsent, requireTrust } from './consent';

const MAX_LISTED_FILES = 20;

/** A plugin that has settings keeps them. */
function withToggle(text: string, id: string, enabled: boolean): string {
  const { value } = parseYaml(text);
  const hasSettings = isRecord(value) && isRecord(value.plugins) && isRecord(value.plugins[id]);
  return setYamlValue(text, hasSettings ? ['plugins', id, 'enabled'] : ['plugins', id], enabled);
}

export function handlePluginActions(
  { actions, files, project, ui, id: coreId }: PluginContext,
  workbench: Workbench,
): void {
  const team = workbench.get(TeamPlugins);
  const statuses = (): PluginStatus[] => workbench.plugins.statuses().filter(({ id }) => id !== coreId);
  const describe = ({ id, state, reason }: PluginStatus): string =>
    `Plugin "${id}" ${state === 'failed' ? 'is broken' : `is ${state}`}. ${reason ?? ''}`.trim();

  function statusOf(id: string): PluginStatus {
    const status = statuses().findLast(candidate => candidate.id === id);
    if (status) return status;
    throw new WorkbenchError(
      'not-found',
      `There is no plugin "${id}".${didYouMean(
        id,
        statuses().map(known => known.id),
      )}`,
    );
  }

  actions.handle<unknown, PluginStatus[]>('plugin.list', {
    async run() {
      // Only starting a plugin shows whether it can start.
      await workbench.plugins.startWhere(() => true);
      return statuses();
    },
    format(list, { table, green, dim, yellow, red }) {
      const colours = { on: green, off: dim, unapproved: yellow, failed: red };
      return table(
        list.map(({ id, source, state, reason }) => [id, source, colours[state](state), reason ?? '']),
      );
    },
  });

  actions.handle<{ id: string }, { id: string; path: string; files: string[] }>('plugin.new', {
    async run({ id }) {
      const path = `${TEAM_FOLDER}/${id}`;
      const owner = workbench.plugins.find(
        manifest => manifest.id === id || manifest.blocks?.some(({ language }) => language === id),
      );
      if (owner || id === 'host' || (await files.kind(path))) {
        throw new WorkbenchError(
          'already-exists',
          `The name "${id}" is taken by a plugin or its fence. Choose another.`,
        );
      }
      const scaffold = Object.entries(scaffoldFiles(project.installFolder, id));
      const writes = await files.edit(
        scaffold.map(([name, text]) => ({ path: `${path}/${name}`, change: existing => existing ?? text })),
      );
      await workbench.reconfigure();
      await ui.openSource(`${path}/index.js`);
      return { id, path, files: writes.map(write => write.path) };
    },
    format: ({ id, path }) =>
      `Created ${path}.${project.host === 'cli' ? ` To run it: vwb plugin approve ${id}` : ''}`,
  });

  actions.handle<{ id: string; yes?: boolean }, PluginStatus>('plugin.approve', {
    async run({ id, yes }) {
      requireTrust(project);
      const snapshot = await team.snapshotOf(id);
      if (hasCode(snapshot)) {
        const names = [...snapshot.files.keys()].sort();
        const more = names.length > MAX_LISTED_FILES ? `, and ${names.length - MAX_LISTED_FILES} more` : '';
        await requireConsent({ project, ui }, yes, {
          message: `Run the code of the plugin "${id}"?`,
          detail: `It is not sandboxed: it can do whatever you can. The approval lapses when any of its files changes.\n\n${TEAM_FOLDER}/${id}: ${names.slice(0, MAX_LISTED_FILES).join(', ')}${more}`,
          accept: 'Approve',
        });
        await team.approve(id, snapshot);
      }
      await workbench.reconfigure();
      await workbench.plugins.startWhere(manifest => manifest.id === id);
      return statusOf(id);
    },
    format: describe,
    exitCode: ({ state }) => (state === 'failed' || state === 'unapproved' ? 1 : 0),
  });

  for (const [action, enabled] of [
    ['plugin.enable', true],
    ['plugin.disable', false],
  ] as const) {
    actions.handle<{ id: string }, PluginStatus>(action, {
      async run({ id }) {
        statusOf(id);
        await files.edit([{ path: TOGGLES_PATH, change: (text = '') => withToggle(text, id, enabled) }]);
        await workbench.reconfigure();
        return statusOf(id);
      },
      format: describe,
    });
  }
}
