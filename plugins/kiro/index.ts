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
    const siblings = ['requirements.md', 'bugfix.md', 'design.md', 'tasks.md'];
    const sources = [
      source('kiro', '.kiro/specs', '*/{requirements,bugfix,tasks}.md', { siblings }),
      source('kiro-task', '.kiro/specs', '*/tasks.md', { siblings, ...taskListStatuses('-') }),
      source('note', '.kiro', '{specs,steering}/**/*.md'),
    ];
    catalog.addSources(['.kiro'], async () => ((await files.kind('.kiro')) ? sources : []));
  },
});
