import { basename } from 'node:path';
import { Editor, answered, definePlugin, type PluginContext } from '../../../src/api';
import { AgentLauncher } from '../../agent-launcher/contract';
import { describeFound, foundItems } from '../../found/contract';
import { planSetUp, setUp, starterVault } from '../set-up';
import { agentSettings } from '../settings';

/** A project that keeps its decisions or tasks elsewhere gets a second place for them only if it asks. */
async function wantsVault({ catalog, ui }: PluginContext): Promise<boolean> {
  const found = describeFound(catalog, await foundItems(catalog));
  if (!found) return true;
  return answered(
    await ui.pick(`This project has ${found}`, [
      { label: 'Only set up agents', description: 'Those files work as they are', value: false },
      { label: 'Also add governed documents', description: 'A starter set in doc/', value: true },
    ]),
  );
}

function listOf(paths: readonly string[]): string {
  const documents = paths.filter(path => path.startsWith('doc/'));
  const summary =
    documents.length > 0 ? [`doc/, with ${documents.length} templates, prompts and guides`] : [];
  return [...paths.filter(path => !documents.includes(path)), ...summary].join('\n');
}

export default definePlugin({
  activate(ctx) {
    const { files, project, ui } = ctx;
    ctx.own(
      ctx.use(Editor).command('init.setUp', async () => {
        const vault = (await wantsVault(ctx)) ? starterVault(basename(project.root)) : {};
        const agents = await ctx
          .useOptional(AgentLauncher)
          ?.installedWellKnown()
          .catch(() => []);
        const starter = { ...agentSettings(agents ?? []), ...vault };
        const { missing, notes } = await planSetUp(files, '', starter);
        for (const note of notes) ui.notify('warning', note);
        if (missing.length === 0) return ui.notify('info', 'This project is set up already.');
        const detail = `${listOf(missing)}\n\nNothing is overwritten.`;
        if (!(await ui.confirm({ message: 'Add these files?', detail, accept: 'Add' }))) return;
        const { created } = await setUp(files, '', starter);
        const welcome = created.find(path => path.startsWith('doc/project/'));
        if (welcome) await ui.openPage(welcome);
        else ui.notify('info', `Added ${created.length} ${created.length === 1 ? 'file' : 'files'}.`);
      }),
    );
  },
});
