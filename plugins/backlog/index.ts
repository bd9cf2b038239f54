import { definePlugin, lineEndingOf, readFrontmatter, setFrontmatterField } from '../../src/api';
import { CONFIG_PATHS, phaseIn, readConfig } from './config';

/** Backlog.md writes the time in UTC, in single quotes, and a new `updated_date` below `created_date`. */
function withStatus(text: string, status: string): string {
  const { fields, bodyOffset = 0 } = readFrontmatter(text) ?? {};
  if (fields?.status === status) return text;
  const now = new Date().toISOString().slice(0, 16).replace('T', ' ');
  const line = `updated_date: '${now}'`;
  const head = text.slice(0, bodyOffset);
  const dated = /^updated_date:/m.test(head)
    ? head.replace(/^updated_date:[^#\r\n]*?(?=\s+#|\s*$)/m, line)
    : head.replace(/^created_date:.*/m, created => created + lineEndingOf(text) + line);
  const edited = dated.includes(line)
    ? dated + text.slice(bodyOffset)
    : setFrontmatterField(text, 'updated_date', now);
  return setFrontmatterField(edited, 'status', status);
}

export default definePlugin({
  activate({ catalog, files }) {
    catalog.addSources(CONFIG_PATHS, async () => {
      const config = await readConfig(files);
      if (!config) return [];
      const statuses = config.statuses.map(name => ({ name, phase: phaseIn(config, name) }));
      return [
        {
          kind: 'backlog-task',
          folder: config.folder,
          pattern: '{tasks,completed,drafts,archive/tasks,archive/drafts}/*-[0-9]*.md',
          options: config,
          foreign: true,
          statuses: () => [{ role: 'task', statuses }],
          withStatus: (text, _item, status) => withStatus(text, status),
        },
      ];
    });
  },
});
