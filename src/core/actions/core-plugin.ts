import type { ActionInfo, Manifest, PluginContext } from '../../api';
import type { PaintedPage } from '../pages/page-painter';
import { PageService } from '../pages/page-service';
import type { PluginPackage } from '../plugins/plugin-package';
import type { Workbench } from '../workbench';
import { requireConsent } from './consent';
import { handlePluginActions } from './plugin-actions';
import manifest from './plugin.json';

function handleCoreActions({ actions, project, ui }: PluginContext, workbench: Workbench): void {
  const { paths } = workbench;

  actions.handle<{ file: string }, Pick<PaintedPage, 'path' | 'title' | 'html' | 'problems'>>('render', {
    async run({ file }) {
      const { path, title, html, problems } = await workbench
        .get(PageService)
        .render({ path: paths.normalize(file) });
      return { path, title, html, problems };
    },
    format: ({ html }) => html,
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
      await requireConsent({ project, ui }, yes, {
        message: `Let this project read and write ${folder}?`,
        accept: 'Approve',
      });
      await paths.approveFolder(folder);
      workbench.events.files$.next({ paths: 'all' });
      return { approved: folder };
    },
    format: ({ approved }) => `Approved ${approved}.`,
  });
}

/** The actions that concern the core itself, packaged as a plugin so that hosts treat them like any other. */
export function corePlugin(workbench: Workbench): PluginPackage {
  return {
    manifest: manifest as Manifest,
    source: 'built-in',
    revision: '',
    load: async () =>
      [handleCoreActions, handlePluginActions].map(handle => ({ activate: ctx => handle(ctx, workbench) })),
  };
}
