import { posix } from 'node:path';
import {
  definePlugin,
  isRecord,
  parseYaml,
  phaseOf,
  withoutBom,
  type Files,
  type FileSource,
} from '../../src/api';
import { createRecord } from './create';
import { withStatus, type Statement } from './status';

const CONFIGS = ['.adr-dir', '.log4brains.yml'];
const USUAL = ['doc', 'docs', '.'].flatMap(top =>
  ['adr', 'adrs', 'decisions', 'architecture/decisions', 'architecture/adr'].map(name =>
    posix.join(top, name),
  ),
);
const STATUSES = ['proposed', 'accepted', 'rejected', 'deprecated', 'superseded'].map(name => ({
  name,
  phase: phaseOf(name),
}));

async function configuredFolders(files: Files): Promise<unknown[]> {
  const [plain = '', yaml = ''] = await Promise.all(CONFIGS.map(path => files.read(path).catch(() => '')));
  let project: unknown;
  try {
    const { value } = parseYaml(yaml);
    project = isRecord(value) && value.project;
  } catch {
    // The usual folders are still found.
  }
  const projects = isRecord(project) ? [project, project.packages].flat().filter(isRecord) : [];
  return [withoutBom(plain).trim(), ...projects.map(({ adrFolder }) => adrFolder)];
}

export default definePlugin<{ folders: string[] }>({
  activate(ctx) {
    const { catalog, files, settings } = ctx;
    async function folders(): Promise<string[]> {
      const named = [...settings.folders, ...(await configuredFolders(files)), ...USUAL].filter(
        name => name && typeof name === 'string',
      );
      const found = [];
      for (const folder of new Set(named.map(name => posix.join(String(name).replaceAll('\\', '/'), '.'))))
        if ((await files.kind(folder).catch(() => undefined)) === 'folder') found.push(folder);
      return found;
    }
    const sourceOf = (folder: string): FileSource => ({
      kind: 'adr',
      folder,
      pattern: '**/{,adr,ADR,adr[-_],ADR[-_]}[0-9]{*.md,+([0-9])[-_]+([^./])}',
      exclude: ['**/*[-_]template.md'],
      foreign: true,
      statuses: () => [{ role: 'decision', statuses: STATUSES }],
      withStatus: (text, { data }, status) =>
        withStatus(text, status, (data as Statement | null) ?? undefined),
    });
    catalog.addSources([...CONFIGS, ...USUAL, ...settings.folders], async () =>
      (await folders()).map(sourceOf),
    );
    ctx.actions.handle<{ title: string }, { path: string }>('adr.create', {
      async run({ title }) {
        const path = await createRecord(ctx, (await folders())[0], title);
        if (ctx.project.host === 'editor') await ctx.ui.openSource(path);
        return { path };
      },
      format: ({ path }) => `Created ${path}`,
    });
  },
});
