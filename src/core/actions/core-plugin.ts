import type { DependencyContainer } from '../di';
import type { ActionInfo, Manifest, PluginContext, PluginStatus } from '../../api';
import { EventBus } from '../events';
import { ProjectPaths } from '../files/project-paths';
import type { PaintedPage } from '../pages/page-painter';
import { PageService } from '../pages/page-service';
import { PluginHost } from '../plugins/plugin-host';
import type { PluginPackage } from '../plugins/plugin-package';
import { requireConsent } from './consent';
import manifest from './plugin.json';

export const CORE_MANIFEST = manifest as Manifest;

function handleCoreActions({ actions, ui }: PluginContext, container: DependencyContainer): void {
  const paths = container.resolve(ProjectPaths);

  actions.handle<{ file: string }, Pick<PaintedPage, 'path' | 'title' | 'html' | 'problems'>>('render', {
    async run({ file }) {
      const { path, title, html, problems } = await container
        .resolve(PageService)
        .render({ path: paths.normalize(file) });
      return { path, title, html, problems };
    },
    format: ({ html }) => html,
  });

  actions.handle<unknown, PluginStatus[]>('plugin.list', {
    async run() {
      const plugins = container.resolve(PluginHost);
      // Only starting a plugin shows whether it can start.
      await plugins.startWhere(() => true);
      return plugins.statuses().filter(({ id }) => id !== manifest.id);
    },
    format: (statuses, style) => {
      const colours = { on: style.green, off: style.dim, unapproved: style.yellow, failed: style.red };
      return style.table(
        statuses.map(({ id, source, state, reason }) => [id, source, colours[state](state), reason ?? '']),
      );
    },
  });

  actions.handle<unknown, Pick<ActionInfo, 'id' | 'effect' | 'plugin' | 'title' | 'surfaces'>[]>(
    'action.list',
    {
      run: () =>
        actions
          .list()
          .map(({ id, effect, plugin, title, surfaces }) => ({ id, effect, plugin, title, surfaces })),
      format: (list, style) =>
        style.table(list.map(({ id, effect, plugin, title }) => [id, effect, style.dim(plugin), title])),
    },
  );

  actions.handle<{ path: string; yes?: boolean }, { approved: string }>('folder.approve', {
    async run({ path, yes }) {
      const folder = paths.real(path);
      await requireConsent(ui, yes, {
        message: `Let this project read and write ${folder}?`,
        accept: 'Approve',
      });
      await paths.approveFolder(folder);
      container.resolve(EventBus).files$.next({ paths: 'all' });
      return { approved: folder };
    },
    format: ({ approved }) => `Approved ${approved}.`,
  });
}

/** The actions that concern the core itself, packaged as a plugin so that hosts treat them like any other. */
export function corePlugin(container: DependencyContainer): PluginPackage {
  return {
    manifest: CORE_MANIFEST,
    source: 'built-in',
    revision: '',
    load: async () => [{ activate: ctx => handleCoreActions(ctx, container) }],
  };
}
