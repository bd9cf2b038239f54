import { posix } from 'node:path';
import {
  WorkbenchError,
  definePlugin,
  lineEndingOf,
  readFrontmatter,
  setFrontmatterField,
} from '../../src/api';
import { Validation } from '../validation/contract';
import { CONFIG_PATHS, phaseIn, readConfig } from './config';
import { backlogRule } from './rule';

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
    : setFrontmatterField(text, 'updated_date', now).replace(`updated_date: ${now}`, line);
  return setFrontmatterField(edited, 'status', status);
}

export default definePlugin({
  activate(ctx) {
    const { catalog, files } = ctx;
    const validation = ctx.useOptional(Validation);
    if (validation) ctx.own(validation.addRule(backlogRule(ctx)));
    catalog.addSources(CONFIG_PATHS, async () => {
      const { config } = (await readConfig(files)) ?? {};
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
          withStatus(text, { id, path }, status) {
            // Elsewhere the folder decides the phase, so a new status would change nothing that shows.
            const [place] = posix.relative(config.folder, path).split('/');
            if (place === 'tasks') return withStatus(text, status);
            throw new WorkbenchError(
              'no-status',
              `${id} is in Backlog.md's ${place} folder. Move it to tasks first.`,
            );
          },
        },
      ];
    });
  },
});
