import { codeOf, definePlugin, html, isOpenTask, messageOf, type Item } from '../../src/api';
import { Checks, Gates, renderCheck, type CheckState } from '../gates/contract';
import { Validation } from '../validation/contract';

interface CheckBlock {
  check: string;
  label?: string;
}

type Live = CheckState & { inGate?: boolean };

export default definePlugin({
  activate(ctx) {
    const checks = ctx.use(Checks);
    /** The gate at the top of an open task's page already has the check, with its buttons. */
    const isInGate = async (item: Item | undefined, check: string): Promise<boolean> =>
      item?.status !== undefined &&
      item.endLine === undefined &&
      isOpenTask(item) &&
      (await ctx.use(Gates).needsOf(item, 'done')).some(({ name }) => name === `check:${check}`);
    async function load(check: string, item: Item | undefined): Promise<Live> {
      const [state, inGate] = await Promise.all([checks.stateOf(check), isInGate(item, check)]);
      return { ...state, inGate };
    }
    ctx.blocks.register<CheckBlock, Live | { fault: string }>({
      language: 'vector-check',
      load: ({ check }, { page }) => load(check, page.item).catch(error => ({ fault: messageOf(error) })),
      faults: (_data, live) => ('fault' in live ? [{ key: 'check', message: live.fault }] : []),
      render: (
        { check, label },
        _block,
        live = { name: check, state: 'unknown', summary: '', command: check },
      ) =>
        'fault' in live
          ? html`<p class="problem" role="alert">${live.fault}</p>`
          : live.inGate
            ? html`<p class="muted">Checked by the gate above: <strong>${check}</strong>.</p>`
            : html`<div class="gate">${renderCheck(live, label)}</div>`,
      async publish({ check, label = check }, { page }) {
        if (page.site?.hidden.includes('check'))
          return html`<p><span class="chip">Check</span> <strong>${label}</strong></p>`;
        const [{ summary }, output] = await Promise.all([checks.stateOf(check), checks.outputOf(check)]);
        return html`<details><summary><strong>${label}</strong> ${summary}</summary><pre tabindex="0"><code>${output}</code></pre></details>`;
      },
      handle: ({ check }, { name, block, call }) => checks.handle(name, check, block.page.item?.key, call),
    });
    const rule = ctx.useOptional(Validation)?.addFenceRule({
      languages: /^vector-check$/,
      // A placeholder may stand for any check.
      check: async ({ check }) =>
        typeof check !== 'string' || check.includes('#{')
          ? []
          : checks.stateOf(check).then(
              () => [],
              error => (codeOf(error) === 'not-found' ? [{ key: 'check', message: messageOf(error) }] : []),
            ),
    });
    if (rule) ctx.own(rule);
  },
});
