import { rank } from './ranking.js';

/**
 * @param {import('vector-workbench/api').PluginContext} ctx
 * @param {import('vector-workbench/api').Api} api
 */
export function activate(ctx, { html }) {
  ctx.blocks.register({
    language: 'decision-matrix',
    /** @param {{ weights: Record<string, number>, options: Record<string, Record<string, number>> }} data */
    render({ weights, options }) {
      const criteria = Object.keys(weights);
      const ranking = rank(weights, options);
      const head = criteria.map(
        name =>
          html`<th><label>${name} <input type="range" name="${name}" min="0" max="5" value="${weights[name]}"></label></th>`,
      );
      const rows = Object.entries(options).map(([name, scores], index) => {
        const { total, isBest } = ranking[index];
        const cells = criteria.map(criterion => html`<td>${scores[criterion] ?? 0}</td>`);
        return html`<tr class="${isBest && 'best'}"><th scope="row">${name}</th>${cells}<td><output>${total}</output></td></tr>`;
      });
      return html`<table class="decision-matrix" data-options="${JSON.stringify(options)}">
        <thead><tr><td></td>${head}<th>Total</th></tr></thead><tbody>${rows}</tbody></table>`;
    },
  });
}
