import { onTestFinished } from 'vitest';
import { inlinePlugin, openProject } from '../../support/project';
import { StandInDaemon, type Variant } from './stand-in-daemon';

/** The memory service of a new project: on files, or on a stand-in daemon. */
export async function openMemory(store: 'embedded' | Variant = 'embedded', { config = {}, ...options } = {}) {
  let ctx, daemon;
  const probe = inlinePlugin({ id: 'probe', requires: ['memory', 'codelens'] }, given => void (ctx = given));
  const project = await openProject({ ...options, plugins: [probe] });
  if (store !== 'embedded') {
    daemon = await StandInDaemon.start(store);
    onTestFinished(() => daemon.stop());
    // The store is switched only once the address is the stand-in's.
    daemon.configure(project.env, config);
    await project.write({ '.vector/workbench.yaml': 'plugins:\n  memory: { store: mnemonic }\n' });
  }
  await project.workbench.plugins.startWhere(({ id }) => id === 'probe');
  return { project, ctx, daemon, memory: ctx.use('memory') };
}

export const contents = async memories => (await memories).map(({ content }) => content);
export const ids = async memories => (await memories).map(({ id }) => id);

/** Memory files, from `id: [content, frontmatter]`. */
export function memoryFiles(memories) {
  return Object.fromEntries(
    Object.entries(memories).map(([id, [content, fields = {}]]) => {
      const yaml = Object.entries(fields).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
      return [`.vector/memory/${id}.md`, `---\n${yaml.join('')}---\n\n${content}\n`];
    }),
  );
}
