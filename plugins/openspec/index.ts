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
    const siblings = ['proposal.md', 'design.md', 'tasks.md'];
    const sources = [
      source('openspec', 'openspec/specs', '*/**/spec.md'),
      source('openspec-change', 'openspec/changes', '{*,archive/*}/{proposal,tasks}.md', { siblings }),
      source('openspec-task', 'openspec/changes', '{*,archive/*}/tasks.md', {
        siblings,
        ...taskListStatuses(),
      }),
      source('note', 'openspec', '{project.md,changes/*/**/*.md}'),
    ];
    catalog.addSources(['openspec'], async () => ((await files.kind('openspec')) ? sources : []));
  },
});
