import { posix } from 'node:path';
import { definePlugin, setFrontmatterField, type FileSource } from '../../src/api';
import type { Folder } from './items';

export default definePlugin<{ exclude: string[]; folders: Folder[] }>({
  activate({ catalog, settings }) {
    const normal = (path: string): string =>
      posix.join('.', path.replaceAll('\\', '/'), '.').replace(/^\.$/, '');
    const excluded = settings.exclude.map(normal).flatMap(glob => [glob, `${glob}/**`]);
    function sourceOf(options: Folder): FileSource {
      const folder = normal(options.path);
      const prefix = folder && `${folder}/`;
      const statuses = Object.entries(options.statuses ?? {}).map(([name, phase]) => ({ name, phase }));
      return {
        kind: 'note',
        folder,
        pattern: '**/*.{md,MD}',
        exclude: excluded.flatMap(glob =>
          glob.startsWith(prefix) ? [glob.slice(prefix.length)] : glob.startsWith('**') ? [glob] : [],
        ),
        options,
        foreign: true,
        idOf: path => path,
        statuses: () =>
          statuses.length > 0
            ? [{ role: options.role, type: posix.basename(folder) || undefined, statuses }]
            : [],
        withStatus: (text, _item, status) => setFrontmatterField(text, 'status', status),
      };
    }
    const hasRoot = settings.folders.some(({ path }) => normal(path) === '');
    for (const folder of [...(hasRoot ? [] : [{ path: '', role: 'note' as const }]), ...settings.folders])
      catalog.addSource(sourceOf(folder));
  },
});
