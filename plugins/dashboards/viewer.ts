import {
  anchorOf,
  html,
  type BlockContext,
  type Html,
  type PageSection,
  type PluginContext,
  type Problem,
} from '../../src/api';
import { Documents, type DocumentData, type DocumentFile, type DocumentItem } from '../documents/contract';
import { isDashboard, parseDashboard, type Dashboard, type Section } from './dashboard';

const MAX_ROWS = 200;

interface Row {
  file: DocumentFile;
  item: DocumentItem | undefined;
}

interface FilledSection extends Section {
  total: number;
  rows: Row[];
}

type Filled = Omit<Dashboard, 'sections'> & { sections: FilledSection[] };

function groupOf({ group }: DocumentFile): string {
  return group.split('/')[0] ?? '';
}

function renderProblem({ severity, message, line }: Problem): Html {
  return html`<div class="problem ${severity}"><p>${message} <a href="#" data-event="edit" data-value="${line}">Go to line ${line}</a></p></div>`;
}

function renderRow({ file, item }: Row, isGrouped: boolean): Html {
  const [done, total] = item?.data.checklist ?? [];
  const progress =
    total &&
    html`<progress value="${done}" max="${total}" aria-label="Checklist"></progress> ${done}/${total}`;
  const group = isGrouped && html`<td class="narrow"><span class="chip">${groupOf(file)}</span></td>`;
  const slug = item && anchorOf(item.title) !== file.slug && html` <span class="muted">${file.slug}</span>`;
  return html`<tr>${group}<td class="narrow">${Number(file.code)}</td><td><a href="#" data-link="/${file.path}">${item?.title ?? file.id}</a>${slug}</td><td class="narrow">${progress}</td></tr>`;
}

function renderSection({ title, type, groups, problems, rows, total }: FilledSection): Html {
  const group = groups && html`<th scope="col">${type?.layout === 'status' ? 'Status' : 'Category'}</th>`;
  const progress = rows.some(({ item }) => item?.data.checklist) && 'Checklist';
  const table =
    total === 0
      ? html`<p class="muted">No documents match.</p>`
      : html`<table><thead><tr>${group}<th scope="col">Code</th><th scope="col">Document</th><th scope="col">${progress}</th></tr></thead><tbody>${rows.map(row => renderRow(row, groups !== undefined))}</tbody></table>`;
  const rest = total > rows.length && html`<p class="muted">and ${total - rows.length} more</p>`;
  return html`<section><h2>${title} ${type && html`<span class="chip">${total}</span>`}</h2>${problems.map(renderProblem)}${type && table}${rest}</section>`;
}

function renderDashboard({ label, problems, sections }: Filled, tools?: Html): Html {
  const empty =
    sections.length + problems.length === 0 && html`<p class="muted">This dashboard has no sections yet.</p>`;
  return html`<div class="dashboard"><header><h1>${label}</h1>${tools}</header>${problems.map(renderProblem)}${empty}${sections.map(renderSection)}</div>`;
}

export function viewer(ctx: PluginContext): PageSection<Filled> {
  const documents = ctx.use(Documents);

  async function fill(section: Section): Promise<FilledSection> {
    const { type, groups } = section;
    const files = (type ? await documents.list(type.name) : []).filter(
      file => groups?.includes(groupOf(file)) ?? true,
    );
    const rows: Row[] = [];
    for (const file of files.slice(0, MAX_ROWS))
      rows.push({ file, item: (await ctx.catalog.at<DocumentData>(file.path))[0] });
    return { ...section, total: files.length, rows };
  }

  async function load({ page }: BlockContext): Promise<Filled> {
    const dashboard = parseDashboard(page.path, page.text, await documents.config(), ctx.schemas);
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
