import { basename, extname } from 'node:path';
import {
  WorkbenchError,
  giveWay,
  html,
  messageOf,
  type ActionCall,
  type Html,
  type PluginContext,
  type Publication,
  type PublishedPage,
} from '../../src/api';
import { Dashboards } from '../dashboards/contract';
import { BoardCards } from '../tasks/contract';
import { WorkflowPages } from '../workflows/contract';
import { HOME, rootFrom } from './addresses';
import { Assets } from './assets';
import { arrowsOf, dependencies } from './dependencies';
import type { Draft } from './folder';
import { documentOf, type Destination, type Frame, type Sheet } from './layout';
import { Linker } from './links';
import { board, groupList, home } from './overviews';
import { Plan, isMarkdown, type Entry } from './plan';
import { SearchWriter } from './search';

export interface Settings {
  title?: string;
  source?: string;
  search: boolean;
}

const SUMMARY_LENGTH = 160;

/** An item that is no Markdown file is shown by its text or, if it has none, as code. */
async function sourceOf(
  ctx: PluginContext<Settings>,
  { path, item }: Pick<Entry, 'path' | 'item'>,
): Promise<Parameters<Publication['render']>[0]> {
  if (!item || isMarkdown(path)) return { path };
  const text = item.text ?? (await ctx.useOptional(WorkflowPages)?.(item));
  if (text !== undefined) return { path, item, text };
  const code = await ctx.catalog.content(item);
  const marks = (code.match(/`{3,}/g) ?? []).reduce(
    (most, run) => (run.length < most.length ? most : `${run}\``),
    '```',
  );
  return { path, item, text: `${marks}${extname(path).slice(1)}\n${code}\n${marks}` };
}

function shortened(text: string): string {
  return text.length > SUMMARY_LENGTH ? `${text.slice(0, SUMMARY_LENGTH).replace(/\s+\S*$/, '')}…` : text;
}

export async function buildSite(
  ctx: PluginContext<Settings>,
  publication: Publication,
  draft: Draft,
  { signal, progress }: ActionCall,
): Promise<{ pages: number }> {
  const { catalog, project, settings } = ctx;
  const [items, graph] = [await catalog.list(), await catalog.graph()];
  const plan = new Plan(items, graph, catalog);
  const assets = new Assets(draft, publication, project.installFolder);
  const linker = new Linker(ctx, plan, assets);
  const search = settings.search ? new SearchWriter() : undefined;

  const wide: (Destination & { content: Html })[] = [];
  const addWide = (label: string, content: Html): unknown =>
    wide.push({ address: plan.addresses.claim(label), label, content });
  const columns = await ctx.useOptional(BoardCards)?.();
  if (columns && [...columns.values()].some(({ length }) => length > 0))
    addWide('Board', board(columns, plan, graph));
  const arrows = arrowsOf(items, graph);
  if (arrows.length > 0) addWide('Dependencies', await dependencies(arrows, plan));
  const dashboards = ((await ctx.useOptional(Dashboards)?.()) ?? []).map(({ path, label }) => {
    return { address: plan.add(`dashboard/${basename(path)}`, path), path, label, title: label };
  });
  const frame: Frame = {
    title: settings.title ?? basename(project.repository()?.mainRoot ?? project.root),
    hasSearch: settings.search,
    overviews: [...wide, ...dashboards],
    groups: plan.groups,
  };

  let pages = 0;
  function write(sheet: Sheet): void {
    draft.write(sheet.address, documentOf(frame, sheet));
    pages++;
  }

  /** A file that cannot be read still gets its page, so that no link to it is dead. */
  async function render(entry: Pick<Entry, 'address' | 'path' | 'title' | 'item'>): Promise<PublishedPage> {
    if (signal.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
    const imageUrl = (file: string): string | null => {
      const address = assets.image(file);
      return address ? rootFrom(entry.address) + address : null;
    };
    try {
      const page = await publication.render(await sourceOf(ctx, entry), imageUrl);
      for (const plugin of page.plugins) assets.addBrowserPart(plugin);
      return { ...page, html: await linker.rewrite(page.html, entry) };
    } catch (error) {
      if (!(error instanceof WorkbenchError)) throw error;
      ctx.ui.notify('warning', messageOf(error));
      const markup = html`<h1>${entry.title}</h1><p class="problem">${error.reason}</p>`.markup;
      return { html: markup, summary: '', headings: [], plugins: [], text: () => '' };
    }
  }

  let readme: Sheet | undefined;
  for (const group of plan.groups) {
    progress(group.label, pages / (plan.entries.length + plan.groups.length));
    for (const [at, entry] of group.entries.entries()) {
      const { address, title, item, path } = entry;
      const { html: markup, summary, headings, text } = await render(entry);
      if (address === HOME) readme = { address, title, markup, headings };
      else write({ address, title, markup, headings, group, at, source: linker.sourceOf(path) });
      if (search) {
        const facts = [group.label, item?.name, item?.status].filter(Boolean).join(' · ');
        search.add(
          [address, title, facts, shortened(summary)],
          [title, item?.name, item?.id].join(' '),
          `${item?.tags.join(' ') ?? ''} ${text()}`,
        );
      }
      await giveWay();
    }
    write({ address: group.address, title: group.label, markup: groupList(group, graph).markup });
  }
  for (const dashboard of dashboards) write({ ...dashboard, markup: (await render(dashboard)).html });
  for (const { address, label, content } of wide)
    write({ address, title: label, markup: content.markup, isWide: true });
  const start = readme?.markup ?? html`<h1>${frame.title}</h1>`.markup;
  write({ ...readme, address: HOME, title: frame.title, markup: start + home(plan, graph).markup });
  assets.finish(search?.write(draft));
  return { pages };
}
