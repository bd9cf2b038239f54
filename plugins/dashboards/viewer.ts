import {
  anchorOf,
  html,
  normalStatus,
  type BlockContext,
  type Html,
  type PageSection,
  type PluginContext,
  type Problem,
} from '../../src/api';
import { Documents, type DocumentData, type DocumentFile } from '../documents/contract';
import { isDashboard, parseDashboard, type Dashboard, type Section } from './dashboard';

const MAX_ROWS = 200;

interface Row {
  /** Its status or category. */
  group: string;
  /** Absent for an id that only repeats the title. */
  code?: string | number;
  link: string;
  title: string;
  /** Where it says more than the title. */
  slug?: string;
  progress?: { done: number; total: number };
}

interface FilledSection extends Section {
  total: number;
  rows: Row[];
}

type Filled = Omit<Dashboard, 'sections'> & { sections: FilledSection[] };

function groupOf({ group }: DocumentFile): string {
  return group.split('/')[0] ?? '';
}

function says(title: string, slug: string): boolean {
  return `-${anchorOf(title)}-`.includes(`-${slug}-`);
}

function renderProblem({ severity, message, line }: Problem): Html {
  return html`<div class="problem ${severity}"><p>${message} <a href="#" data-event="edit" data-value="${line}">Go to line ${line}</a></p></div>`;
}

function renderRow(
  { group, code, link, title, slug, progress }: Row,
  isGrouped: boolean,
  hasCodes: boolean,
): Html {
  const { done, total } = progress ?? {};
  const bar =
    total &&
    html`<progress value="${done}" max="${total}" aria-label="Checklist"></progress> ${done}/${total}`;
  const chip = isGrouped && html`<td class="narrow"><span class="chip">${group}</span></td>`;
  const aside = slug && html` <span class="muted">${slug}</span>`;
  return html`<tr>${chip}${hasCodes && html`<td class="narrow">${code}</td>`}<td><a href="#" data-link="${link}">${title}</a>${aside}</td><td class="narrow">${bar}</td></tr>`;
}

function renderSection({ title, type, kind, groups, problems, rows, total }: FilledSection): Html {
  const isGrouped = kind ? rows.some(({ group }) => group) : groups !== undefined;
  const group =
    isGrouped && html`<th scope="col">${type?.layout === 'category' ? 'Category' : 'Status'}</th>`;
  const progress = rows.some(row => row.progress) ? html`<th scope="col">Checklist</th>` : html`<td></td>`;
  const hasCodes = rows.some(row => row.code !== undefined);
  const [code, noun] = kind ? ['Id', 'Item'] : ['Code', 'Document'];
  const table =
    total === 0
      ? html`<p class="muted">No ${noun.toLowerCase()}s match.</p>`
      : html`<table><thead><tr>${group}${hasCodes && html`<th scope="col">${code}</th>`}<th scope="col">${noun}</th>${progress}</tr></thead><tbody>${rows.map(row => renderRow(row, isGrouped, hasCodes))}</tbody></table>`;
  const rest = total > rows.length && html`<p class="muted">and ${total - rows.length} more</p>`;
  const isShown = Boolean(type ?? kind);
  return html`<section><h2>${title} ${isShown && html`<span class="chip">${total}</span>`}</h2>${problems.map(renderProblem)}${isShown && table}${rest}</section>`;
}

function renderDashboard({ label, problems, sections }: Filled, tools?: Html): Html {
  const empty =
    sections.length + problems.length === 0 && html`<p class="muted">This dashboard has no sections yet.</p>`;
  return html`<div class="dashboard"><header><h1>${label}</h1>${tools}</header>${problems.map(renderProblem)}${empty}${sections.map(renderSection)}</div>`;
}

export function viewer(ctx: PluginContext): PageSection<Filled> {
  const documents = ctx.use(Documents);

  async function rowOf(file: DocumentFile): Promise<Row> {
    const [item] = await ctx.catalog.at<DocumentData>(file.path);
    const [done = 0, total] = item?.data.checklist ?? [];
    return {
      group: groupOf(file),
      code: Number(file.code),
      link: `/${file.path}`,
      title: item?.title ?? file.id,
      slug: item && !says(item.title, file.slug) ? file.slug : undefined,
      progress: total === undefined ? undefined : { done, total },
    };
  }

  async function fillWithItems(section: Section, kind: string): Promise<FilledSection> {
    const wanted = section.groups?.map(normalStatus);
    const [all, graph] = await Promise.all([ctx.catalog.list(kind), ctx.catalog.graph()]);
    const items = all.filter(({ status = '' }) => wanted?.includes(normalStatus(status)) ?? true);
    const rows = items.slice(0, MAX_ROWS).map(item => {
      const { status: group = '', id, key: link, title } = item;
      const code = anchorOf(title) === anchorOf(id) ? undefined : id;
      return { group, code, link, title, progress: graph.progressOf(item) };
    });
    return { ...section, total: items.length, rows };
  }

  async function fill(section: Section): Promise<FilledSection> {
    const { type, kind, groups } = section;
    if (kind) return fillWithItems(section, kind);
    const files = (type ? await documents.list(type.name) : []).filter(
      file => groups?.includes(groupOf(file)) ?? true,
    );
    const rows: Row[] = [];
    for (const file of files.slice(0, MAX_ROWS)) rows.push(await rowOf(file));
    return { ...section, total: files.length, rows };
  }

  async function load({ page }: BlockContext): Promise<Filled> {
    const dashboard = parseDashboard(page.path, page.text, await documents.config(), ctx);
    return { ...dashboard, sections: await Promise.all(dashboard.sections.map(fill)) };
  }

  return {
    id: 'dashboard',
    place: 'body',
    appliesTo: ({ path }) => isDashboard(path),
    load,
    render: (_block, live) =>
      live
        ? renderDashboard(live, html`<button class="secondary" data-event="edit">Edit</button>`)
        : html`<p class="muted">Loading…</p>`,
    publish: async block => renderDashboard(await load(block)),
    handle: ({ block, values }) => ctx.ui.openSource(block.page.path, Number(values.value?.text) || 1),
  };
}
