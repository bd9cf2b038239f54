// The real core and the built-in plugins, from source, on a temporary project that is removed after the test.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { loadBuiltIns } from '../../src/core/plugins/built-ins';
import { TestProject, type ProjectOptions } from '../../src/testing/test-project';

export const repository = fileURLToPath(new URL('../..', import.meta.url));
export const dist = `${repository}dist`;

const sources = import.meta.glob(['../../plugins/*/index.ts', '../../plugins/*/items.ts']);

const builtIns = loadBuiltIns(dist).map(built => {
  const source = name => sources[`../../plugins/${built.manifest.id}/${name}.ts`];
  return {
    ...built,
    load: async () => (source('index') ? [(await source('index')()).default] : []),
    itemParser: built.itemParser && { file: built.itemParser.file, load: source('items') },
  };
});

/** A plugin written inside a test. `parser` stands for its `items` module. */
export function inlinePlugin(manifest, activate, parser?) {
  return {
    manifest: { apiVersion: 1, description: 'A test plugin.', ...manifest },
    source: 'team',
    revision: '1',
    load: async () => [{ activate }],
    itemParser: parser && { file: undefined, load: async () => ({ default: parser }) },
  };
}

/** `plugins` are added to the built-in ones, or with `only` replace them. */
export async function openProject({
  plugins = [],
  only = false,
  ...options
}: ProjectOptions & { plugins?; only? } = {}) {
  const project = await TestProject.create(
    { installFolder: dist, builtIns: [...(only ? [] : builtIns), ...plugins] },
    options,
  );
  onTestFinished(() => project.dispose());
  return project;
}

/** Opens a project and hands over a plugin's context in it, through which the services of `requires` are reached. */
export async function openContext(options: Parameters<typeof openProject>[0] & { requires?: string[] } = {}) {
  let ctx;
  const probe = inlinePlugin({ id: 'probe', requires: options.requires }, given => void (ctx = given));
  const project = await openProject({ ...options, plugins: [...(options.plugins ?? []), probe] });
  await project.workbench.plugins.startWhere(({ id }) => id === 'probe');
  return { project, ctx };
}

/** Real files of other projects, which are not part of this repository. See docs/development.md. */
export const corpora = process.env.VWB_CORPORA ?? `${repository}../shared/corpora`;
export const hasCorpora = existsSync(corpora);
