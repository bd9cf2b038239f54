// @ts-check

/**
 * @param {import('./workbench').PluginContext} ctx What you register here is undone when the plugin stops.
 * @param {import('./workbench').Api} api Helpers, such as `html`, which escapes every value.
 */
export function activate(ctx, { html }) {
  /** @param {{ name: string }} input */
  const greet = ({ name }) => `Hello, ${name}!`;

  ctx.blocks.register({
    language: 'hello',
    render: (/** @type {{ name: string }} */ data) => html`<p>${greet(data)}</p>`,
  });

  ctx.actions.handle('hello.hello', { run: greet });
}
