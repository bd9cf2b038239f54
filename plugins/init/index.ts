import { basename, resolve } from 'node:path';
import { WorkbenchError, definePlugin } from '../../src/api';
import { describeFound, foundItems } from '../found/contract';
import { setUp, starterVault, type SetUp } from './set-up';
import { agentSettings } from './settings';

interface ToolInput {
  target_dir: string;
  project_name: string;
}

const starterOf = (name: string): Record<string, string> => ({ ...agentSettings(), ...starterVault(name) });

export default definePlugin({
  activate(ctx) {
    const { root } = ctx.project;

    async function serve(
      verb: 'Created' | 'Updated',
      { target_dir: target, project_name: name }: ToolInput,
    ): Promise<string> {
      const folder = resolve(root, target);
      const base = ctx.files.relative(folder);
      if (base === undefined)
        throw new WorkbenchError(
          'outside-project',
          `This server works only in ${root}. Run "vwb init" in the other folder.`,
        );
      const { skipped, notes } = await setUp(ctx.files, base, starterOf(name));
      if (verb === 'Updated' && base === '') await ctx.actions.run('doc.refresh-rule');
      return [
        `${verb} the project "${name}" in ${folder}; ${skipped.length} existing files were skipped.`,
        ...notes,
      ].join(' ');
    }

    for (const id of ['init', 'init.create-project'])
      ctx.actions.handle<{ name?: string }, SetUp>(id, {
        async run({ name = basename(root) }) {
          const found = describeFound(ctx.catalog, await foundItems(ctx.catalog));
          const result = await setUp(ctx.files, '', starterOf(name));
          if (found)
            result.notes.push(`This project has ${found}, which work as they are. See "vwb item list".`);
          return result;
        },
        format: ({ created, skipped, notes }, style) =>
          [
            ...created.map(path => `${style.green('created')} ${path}`),
            ...notes.map(note => style.yellow(note)),
            `Created ${created.length} ${created.length === 1 ? 'file' : 'files'} in ${root}, and skipped ${skipped.length}. Try "vwb doc list", or open that folder in VS Code.`,
          ].join('\n'),
      });
    ctx.actions.handle<ToolInput>('init.create', { run: input => serve('Created', input) });
    ctx.actions.handle<ToolInput>('init.update', { run: input => serve('Updated', input) });
  },
});
