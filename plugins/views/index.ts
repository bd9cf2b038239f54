import { skip } from 'rxjs';
import { definePlugin, html } from '../../src/api';
import { ViewRegistryToken, ViewRegistry } from './registry';

export default definePlugin({
  activate(ctx) {
    const views = new ViewRegistry();
    ctx.provide(ViewRegistryToken, views);
    ctx.own(views.entries$.pipe(skip(1)).subscribe(() => ctx.pages.refresh()));
    ctx.pages.addSection({
      // Sections are ordered by id. On a task, this one ends the row of buttons.
      id: 'task-more-team',
      place: 'header',
      appliesTo: ({ item }) => item?.endLine === undefined && views.entriesFor(item).length > 0,
      render: ({ page }) =>
        html`<p class="task-buttons">${views.entriesFor(page.item).map(({ title }) => html`<button type="button" class="secondary" data-event="run" data-value="${title}">${title}</button> `)}</p>`,
      async handle({ values, block: { page } }) {
        const entry = views.entriesFor(page.item).find(({ title }) => title === values.value?.text);
        if (page.item) await entry?.run(page.item);
      },
    });
  },
});
