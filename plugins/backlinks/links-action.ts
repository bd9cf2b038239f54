import { requireTarget, type ActionHandler, type Catalog } from '../../src/api';

/** `path` and `line` say where the link is written, and `id` names the other end: an item, a file, or null if broken. */
interface LinkRow {
  id: string | null;
  path: string;
  line: number;
  /** As written. Outgoing links only. */
  target?: string;
  targetPath?: string;
}

export function linksAction(
  catalog: Catalog,
): ActionHandler<{ id: string }, { outgoing: LinkRow[]; incoming: LinkRow[] }> {
  return {
    async run({ id }) {
      // The whole index is needed anyway, and with it loaded, no file is parsed for the steps before.
      await catalog.list();
      const { item, path } = await requireTarget(catalog, id);
      const outgoing: LinkRow[] = [];
      for (const { target, line, tentative } of item?.links ?? []) {
        const link = await catalog.resolve(target, path);
        const isNoLink = link
          ? link.item?.key === item?.key || (tentative && !link.item && !/[./]/.test(target))
          : tentative;
        if (!isNoLink)
          outgoing.push({
            id: link?.item?.id ?? link?.path ?? null,
            path,
            line,
            target,
            targetPath: link?.path,
          });
      }
      const incoming = (await catalog.linksTo(item ?? path)).map(({ from, line }) => ({
        id: from.id,
        path: from.path,
        line,
      }));
      return { outgoing, incoming };
    },
    format({ outgoing, incoming }, { bold, dim, red, table }) {
      const list = (title: string, rows: LinkRow[]): string => {
        const cells = rows.map(({ id, path, line, target }) => [
          '',
          id ?? red(`${target} (broken)`),
          dim(path && `${path}:${line}`),
        ]);
        return `${bold(title)}\n${table(cells) || dim('  none')}`;
      };
      return `${list('Links to', outgoing)}\n${list('Linked from', incoming)}`;
    },
  };
}
