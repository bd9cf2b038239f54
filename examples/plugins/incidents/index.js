/** @typedef {import('vector-workbench/api').Item<any>} Item */

/**
 * @param {import('vector-workbench/api').PluginContext} ctx
 * @param {import('vector-workbench/api').Api} api
 */
export function activate(ctx, { html, isOpenTask, phaseOf, setFrontmatterField }) {
  const statuses = ['new', 'active', 'closed'].map(name => ({ name, phase: phaseOf(name) }));
  const source = ctx.catalog.addSource({
    kind: 'incident',
    folder: 'incidents',
    pattern: '*.md',
    statuses: () => [{ role: 'task', statuses }],
    withStatus: (text, _item, status) => setFrontmatterField(text, 'status', status),
  });
  const open = async () => (await source.items()).filter(isOpenTask);

  // A gate in checks.yaml asks for this as "incidents.cause".
  ctx.own(
    ctx.use('gates').addRequirement({
      name: 'incidents.cause',
      check: (/** @type {Item} */ { data }) => ({
        met: data.hasCause,
        detail: data.hasCause ? 'it names its cause' : 'it has no section "Cause"',
      }),
    }),
  );

  /** @type {import('vector-workbench/api').ViewService} */
  const views = ctx.use('views');
  const row = (/** @type {Item} */ { key, title, status }) =>
    html`<tr><td><a href="#" data-link="${key}">${title}</a></td><td>${status}</td>
      <td><button data-event="close" data-value="${key}">Close</button></td></tr>`;
  const panel = ctx.own(
    views.addPanel({
      title: 'Open Incidents',
      render: async () => html`<h1>Open incidents</h1><table>${(await open()).map(row)}</table>`,
      async handle({ value }) {
        for (const item of await ctx.catalog.find(value)) await ctx.catalog.setStatus(item, 'done');
      },
    }),
  );
  ctx.own(
    views.addTree({
      title: 'Incidents',
      rows: async () => [
        { label: 'Overview', icon: 'table', open: panel.open },
        ...(await open()).map(item => ({ item, label: item.title, description: item.status, icon: 'flame' })),
      ],
    }),
  );
  ctx.own(
    views.addMenuEntry({
      title: 'Add a Follow-up',
      appliesTo: ({ kind }) => kind === 'incident',
      async run({ key, title }) {
        const body = `Asked for by ${await ctx.use('git').userName()}, after [[${key}]].`;
        const task = await ctx.use('tasks').create({ title: `Prevent: ${title}`, status: 'todo', body });
        await ctx.ui.openPage(task.path);
      },
    }),
  );
}
