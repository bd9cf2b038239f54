import { definePlugin, html, messageOf } from '../../src/api';
import { Checks, renderCheck, type CheckState } from '../gates/contract';

interface CheckBlock {
  check: string;
  label?: string;
}

export default definePlugin({
  activate(ctx) {
    const checks = ctx.use(Checks);
    ctx.blocks.register<CheckBlock, CheckState | { fault: string }>({
      language: 'vector-check',
      load: ({ check }) => checks.stateOf(check).catch(error => ({ fault: messageOf(error) })),
      faults: (_data, live) => ('fault' in live ? [{ key: 'check', message: live.fault }] : []),
      render: (
        { check, label },
        _block,
        live = { name: check, state: 'unknown', summary: '', command: check },
      ) =>
        'fault' in live
          ? html`<p class="problem" role="alert">${live.fault}</p>`
          : html`<div class="gate">${renderCheck(live, label)}</div>`,
      async publish({ check, label = check }, { page }) {
        if (page.site?.hidden.includes('check'))
          return html`<p><span class="chip">Check</span> <strong>${label}</strong></p>`;
        const [{ summary }, output] = await Promise.all([checks.stateOf(check), checks.outputOf(check)]);
        return html`<details><summary><strong>${label}</strong> ${summary}</summary><pre tabindex="0"><code>${output}</code></pre></details>`;
      },
      handle: ({ check }, { name, block, call }) => checks.handle(name, check, block.page.item?.key, call),
    });
  },
});
