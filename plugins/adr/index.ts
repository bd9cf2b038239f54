import { definePlugin, phaseOf, type FileSource } from '../../src/api';
import { Validation } from '../validation/contract';
import { createRecord } from './create';
import { FOLDER_PATHS, findFolders, folderProblems } from './folders';
import { withStatus, type Statement } from './status';

const STATUSES = ['proposed', 'accepted', 'rejected', 'deprecated', 'superseded'].map(name => ({
  name,
  phase: phaseOf(name),
}));

export default definePlugin<{ folders: string[] }>({
  activate(ctx) {
    const { catalog, files, settings } = ctx;
    const folders = (): Promise<string[]> => findFolders(files, settings.folders);
    const sourceOf = (folder: string): FileSource => ({
      kind: 'adr',
      folder,
      pattern: '**/{,adr,ADR,adr[-_],ADR[-_]}[0-9]{*.md,+([0-9])[-_]+([^./])}',
      exclude: ['**/*[-_]template.md'],
      foreign: true,
      statuses: () => [{ role: 'decision', statuses: STATUSES }],
      withStatus: (text, { data }, status) =>
        withStatus(text, status, (data as Statement | null) ?? undefined),
    });
    catalog.addSources([...FOLDER_PATHS, ...settings.folders], async () => (await folders()).map(sourceOf));
    const validation = ctx.useOptional(Validation);
    if (validation)
      ctx.own(validation.addRule({ id: 'adr', check: () => folderProblems(files, settings.folders) }));
    ctx.actions.handle<{ title: string }, { path: string }>('adr.create', {
      async run({ title }) {
        const path = await createRecord(ctx, (await folders())[0], title);
        if (ctx.project.host === 'editor') await ctx.ui.openSource(path);
        return { path };
      },
      format: ({ path }) => `Created ${path}`,
    });
  },
});
