export function activate(ctx, { html }) {
  ctx.blocks.register({ language: "stamp", render: ({ word }) => html`<b>${word}</b>` });
}
