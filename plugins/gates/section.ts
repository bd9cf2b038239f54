import { html, isOpenTask, type Html, type Item, type PageSection, type PluginContext } from '../../src/api';
import { describePassage, standingsOf, type Parts, type Standing } from './actions';
import { renderCheck, renderMark, type CheckService } from './contract';
import type { Code } from './fingerprint';
import { MAX_NAMED, countThreads, type Need } from './requirements';
import { subjectsIn } from './subject';

interface Shown extends Standing {
  openChildren: number;
}

/** Met only because there is nothing to meet. */
function isVacuous({ name, met }: Need, { checklist = [] }: Item): boolean {
  return met && (name === 'threads-resolved' || (name === 'checklist' && checklist.length === 0));
}

function renderNeed({ check, met, detail, threads }: Need): Html {
  if (check) return renderCheck(check);
  const said = threads ? countThreads(threads) : detail;
  const row = html`<div class="gate-row">${renderMark(met ? 'met' : 'open')}<span>${said.charAt(0).toUpperCase()}${said.slice(1)}</span></div>`;
  if (!threads) return row;
  const links = threads
    .slice(0, MAX_NAMED)
    .map(
      ({ key, title, place }) =>
        html`<li><a href="#" data-link="${key}">${title || 'Untitled'}</a> <span class="muted">${place}</span></li>`,
    );
  const more =
    threads.length > MAX_NAMED && html`<li class="muted">and ${threads.length - MAX_NAMED} more</li>`;
  return html`${row}<ul class="gate-threads">${links}${more}</ul>`;
}

function renderStanding({ status, passage, needs, openChildren }: Shown): Html {
  if (passage)
    return html`<div class="gate-row">${renderMark(passage.override ? 'failed' : 'met')}<span>${describePassage(passage)}</span></div>`;
  const isOpen = needs.every(({ met }) => met);
  const override = html`<button type="button" class="secondary" data-event="override" data-value="${status}">Override…</button>`;
  // Nothing but ticks would say that the work is finished.
  const caveat =
    isOpen &&
    openChildren > 0 &&
    html` <span class="muted">· ${openChildren === 1 ? '1 child is' : `${openChildren} children are`} still open</span>`;
  return html`<div class="gate-row"><span><strong>To become ${status}</strong>${caveat}</span>${!isOpen && override}</div>${needs.map(renderNeed)}`;
}

export function gateSection(
  ctx: PluginContext,
  parts: Parts,
  checks: CheckService,
  code: () => Promise<Code>,
): PageSection<Shown[]> {
  return {
    id: 'verdict',
    place: 'header',
    appliesTo: ({ item }) => item?.status !== undefined && item.endLine === undefined,
    async load({ page: { path, text } }) {
      const { exists, value } = await parts.config.file.read();
      const [subject] = exists && value ? await subjectsIn(ctx, path, text) : [];
      if (!subject || subject.phase === 'dropped') return [];
      const openChildren = (await ctx.catalog.graph()).childrenOf(subject).filter(isOpenTask).length;
      return (await standingsOf(ctx, parts, subject, code)).flatMap(({ status, passage, needs: all }) => {
        const needs = all.filter(need => !isVacuous(need, subject));
        // An item that has the status and no record is the business of Problems, unless it is older than the gate.
        const isAhead = status !== subject.status && needs.length > 0;
        return passage || isAhead ? [{ status, passage, needs, openChildren }] : [];
      });
    },
    render: (_block, standings) =>
      html`${standings?.map(standing => html`<div class="gate">${renderStanding(standing)}</div>`)}`,
    async handle({ name, values, block: { page }, call }) {
      const value = values.value?.text ?? '';
      if (name !== 'override') return checks.handle(name, value, page.item?.key, call);
      const reason = await ctx.ui.input(
        `Why should it be ${value} without its evidence? The reason is recorded.`,
      );
      if (reason !== undefined)
        await ctx.actions.run('gate.override', { id: page.item?.key, status: value, reason }, call);
    },
  };
}
