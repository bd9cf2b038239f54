import { definePlugin } from '../../src/api';

export default definePlugin({
  activate({ catalog, files, ui }) {
    // The file is an export of a database, so nothing here offers to write a status.
    const source = { kind: 'beads-task', folder: '.beads', pattern: 'issues.jsonl', foreign: true };
    catalog.addSources(['.beads'], async () => ((await files.kind('.beads')) ? [source] : []));
    catalog.addOpener(source.kind, ({ id, text = '' }) => ui.showText(`${id}.md`, text));
  },
});
