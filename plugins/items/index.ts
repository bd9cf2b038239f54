import {
  WorkbenchError,
  definePlugin,
  didYouMean,
  requireItem,
  type Catalog,
  type Item,
  type ItemGraph,
  type Phase,
  type PluginContext,
  type Role,
  type TextStyle,
} from '../../src/api';
import { RunRecords } from '../run-records/contract';
import { Validation } from '../validation/contract';
import { fieldRule } from './rule';

/** What is printed of an item. A fact that it lacks is `null`. */
interface Row extends Pick<Item, 'id' | 'kind' | 'title' | 'path' | 'line'> {
  role: Role | null;
  status: string | null;
  phase: Phase | null;
  progress?: { done: number; total: number };
}

interface Filter {
  kind?: string;
  role?: Role;
  phase?: Phase;
  ready?: boolean;
}

function rowOf(item: Item, graph: ItemGraph): Row {
  const { id, kind, role = null, title, status = null, phase = null, path, line } = item;
  return { id, kind, role, title, status, phase, path, line, progress: graph.progressOf(item) };
}

function cellsOf({ id, kind, status, progress, title }: Row, style: TextStyle): string[] {
  return [id, style.dim(kind), status ?? '', progress ? `${progress.done}/${progress.total}` : '', title];
}

async function list(ctx: PluginContext, { kind, role, phase, ready }: Filter): Promise<Row[]> {
  const { catalog } = ctx;
  const kinds = catalog.kinds();
  if (kind !== undefined && !kinds.includes(kind)) {
    const hint = didYouMean(kind, kinds) || ` The kinds are: ${kinds.join(', ')}.`;
    throw new WorkbenchError('unknown-kind', `There is no kind "${kind}".${hint}`);
  }
  const graph = await catalog.graph();
  const holderOf = ready ? ctx.useOptional(RunRecords)?.holderFinder() : undefined;
  return (await catalog.list(kind))
    .filter(item => (role ?? item.role) === item.role && (phase ?? item.phase) === item.phase)
    .filter(item => !ready || (graph.isReady(item) && !holderOf?.(item.key)))
    .map(item => rowOf(item, graph));
}

/** A change must not pick one of several files that share an id. */
async function onlyItem(catalog: Catalog, name: string): Promise<Item> {
  const item = await requireItem(catalog, name);
  const paths = (await catalog.find(item.key))
    .filter(({ phase }) => phase !== 'dropped' || item.phase === 'dropped')
    .map(({ path }) => path);
  // Twins in one file have no path that tells them apart.
  if (paths.length > 1 && paths.every(path => path === item.path))
    throw new WorkbenchError(
      'ambiguous',
      `${paths.length} items in ${item.path} have the id ${item.id}. Give each its own.`,
    );
  if (paths.length < 2 || name.endsWith(item.path)) return item;
  throw new WorkbenchError('ambiguous', `"${name}" could be any of ${paths.join(', ')}. Give the path.`);
}

export default definePlugin({
  activate(ctx) {
    const { actions, catalog } = ctx;
    const rule = ctx.useOptional(Validation)?.addRule(fieldRule(ctx));
    if (rule) ctx.own(rule);

    actions.handle<Filter, Row[]>('item.list', {
      run: filter => list(ctx, filter),
      format: (rows, style) =>
        rows.length > 0 ? style.table(rows.map(row => cellsOf(row, style))) : 'No items.',
    });

    actions.handle<{ id: string }, Row & { content: string }>('item.show', {
      async run({ id }) {
        const item = await requireItem(catalog, id);
        return {
          ...rowOf(item, await catalog.graph()),
          content: await catalog.content(item, { unsaved: true }),
        };
      },
      format: (row, style) =>
        `${style.table([cellsOf(row, style)])}\n${style.dim(row.path)}\n\n${row.content}`,
    });

    actions.handle<{ id: string; status: string }, Row>('item.status', {
      run: async ({ id, status }) =>
        rowOf(await catalog.setStatus(await onlyItem(catalog, id), status), await catalog.graph()),
      format: ({ id, status }) => `${id} is ${status}.`,
    });
  },
});
