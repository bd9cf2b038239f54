import { definePlugin, taskListStatuses, type FileSource } from '../../src/api';

const source = (
  kind: string,
  folder: string,
  pattern: string,
  more: Partial<FileSource> = {},
): FileSource => ({
  kind,
  folder,
  pattern,
  options: kind,
  foreign: true,
  ...more,
});

export default definePlugin({
  activate({ catalog, files }) {
    const siblings = ['spec.md', 'plan.md', 'tasks.md'];
    const features = [
      source('spec-kit', 'specs', '[0-9]*-*/{spec,tasks}.md', { siblings }),
      source('spec-kit-task', 'specs', '[0-9]*-*/tasks.md', { siblings, ...taskListStatuses() }),
    ];
    catalog.addSources(['specs', '.specify'], async () => [
      ...((await files.kind('specs')) ? features : []),
      ...((await files.kind('.specify')) ? [source('note', '.specify/memory', '*.md')] : []),
    ]);
  },
});
