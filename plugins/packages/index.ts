import { WorkbenchError, definePlugin } from '../../src/api';
import { MANIFEST_PATH, addPackage, manifestFile, type AddInput } from './manifest';
import { syncPackage } from './sync';

export default definePlugin({
  activate(ctx) {
    const manifest = ctx.config.file(manifestFile);
    ctx.actions.handle<AddInput, { name: string }>('package.add', {
      run: input => addPackage(ctx, input),
      format: ({ name }) => `Added ${name} to ${MANIFEST_PATH}. Fetch it with "vwb package sync".`,
    });
    ctx.actions.handle<unknown, { synced: string[] }>('package.sync', {
      async run(_input, { signal, progress }) {
        const { value = {}, problems } = await manifest.read();
        const fault = problems.find(({ severity }) => severity === 'error');
        if (fault)
          throw new WorkbenchError(fault.rule, fault.message, { path: fault.path, line: fault.line });
        const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
        for (const [name, source] of entries) {
          progress(`Syncing ${name}`);
          await ctx.files.withLock('packages', () => syncPackage(ctx, name, source, signal));
        }
        return { synced: entries.map(([name]) => name) };
      },
      format: ({ synced }) =>
        synced.map(name => `Synced ${name}`).join('\n') ||
        `${MANIFEST_PATH} lists no packages. Add one with "vwb package add".`,
    });
  },
});
