import { basename, posix, resolve } from 'node:path';
import { WorkbenchError, definePlugin, type Files, type PluginContext } from '../../src/api';
import { TYPES_PATH, documentAt } from '../documents/contract';
import { starterDocuments } from './documents';
import { REGISTRATIONS, starterSettings } from './settings';

export interface SetUp {
  created: string[];
  skipped: string[];
  /** What is left for the user to do. */
  notes: string[];
}

interface ToolInput {
  target_dir: string;
  project_name: string;
}

/** Whether a document has this one's code already, in any status or category and under any slug. */
async function isCodeTaken(files: Files, base: string, path: string): Promise<boolean> {
  const wanted = documentAt(path);
  const holds = async (folder: string, depth: number): Promise<boolean> => {
    for (const { name, kind } of await files.children(posix.join(base, folder))) {
      const child = `${folder}/${name}`;
      if (
        kind === 'folder'
          ? depth > 0 && (await holds(child, depth - 1))
          : Number(documentAt(child)?.code) === Number(wanted?.code)
      )
        return true;
    }
    return false;
  };
  return wanted !== undefined && holds(`doc/${wanted.type}`, 2);
}

async function setUp({ files }: PluginContext, base: string, name: string): Promise<SetUp> {
  const starter = Object.entries({
    ...starterSettings(),
    ...starterDocuments(name.trim().replace(/\s+/g, ' ')),
  });
  // A vault's own dashboards know its types, and the starter's would not.
  const isVault = await files.kind(posix.join(base, TYPES_PATH));
  const edits = [];
  const notes: string[] = [];
  for (const [path, text] of starter) {
    const target = posix.join(base, path);
    if (await files.kind(target)) {
      if (
        path in REGISTRATIONS &&
        !/mcp-vector|vector-workbench/.test(await files.read(target).catch(() => ''))
      )
        notes.push(`${target} was left alone. Run "vwb agent register" to add our MCP server to it.`);
    } else if (!(isVault && path.includes('/dashboards/')) && !(await isCodeTaken(files, base, path))) {
      edits.push({ path: target, change: (present: string | undefined) => present ?? text });
    }
  }
  const created = (await files.edit(edits)).map(({ path }) => path);
  const skipped = starter.map(([path]) => posix.join(base, path)).filter(path => !created.includes(path));
  return { created, skipped, notes };
}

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
      const { skipped, notes } = await setUp(ctx, base, name);
      if (verb === 'Updated' && base === '') await ctx.actions.run('doc.refresh-rule');
      return [
        `${verb} the project "${name}" in ${folder}; ${skipped.length} existing files were skipped.`,
        ...notes,
      ].join(' ');
    }

    for (const id of ['init', 'init.create-project'])
      ctx.actions.handle<{ name?: string }, SetUp>(id, {
        run: ({ name = basename(root) }) => setUp(ctx, '', name),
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
