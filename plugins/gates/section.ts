import { html, type Html, type PageSection, type PluginContext } from '../../src/api';
import { describePassage, standingsOf, type Parts, type Standing } from './actions';
import { renderCheck, renderMark, type CheckService } from './contract';
import type { Code } from './fingerprint';
import { subjectIn } from './subject';

function renderStanding({ status, passage, needs }: Standing): Html {
  if (passage)
    return html`<div class="gate-row">${renderMark(passage.override ? 'failed' : 'met')}<span>${describePassage(passage)}</span></div>`;
  const rows = needs.map(({ check, met, detail }) =>
    check
      ? renderCheck(check)
      : html`<div class="gate-row">${renderMark(met ? 'met' : 'open')}<span>${detail.charAt(0).toUpperCase()}${detail.slice(1)}</span></div>`,
  );
  const isOpen = needs.every(({ met }) => met);
  const override = html`<button type="button" class="secondary" data-event="override" data-value="${status}">Override…</button>`;
  return html`<div class="gate-row"><span><strong>${isOpen ? `It may become ${status}` : `To become ${status}`}</strong></span>${!isOpen && override}</div>${rows}`;
}

export function gateSection(
  ctx: PluginContext,
  parts: Parts,
  checks: CheckService,
  code: () => Promise<Code>,
): PageSection<Standing[]> {
  return {
    id: 'verdict',
    place: 'header',
    appliesTo: ({ item }) => item?.kind === 'task' || item?.kind === 'document',
    async load({ page: { path, text } }) {
      const { exists, value } = await parts.config.file.read();
      const subject = exists && value && (await subjectIn(ctx, path, text));
      if (!subject || subject.status === 'scrapped') return [];
      // An item that has the status and no record is the business of Problems, unless it is older than the gate.
      return (await standingsOf(ctx, parts, subject, code)).filter(
        ({ status, passage }) => passage ?? status !== subject.status,
      );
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
