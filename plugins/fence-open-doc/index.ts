import { WorkbenchError, definePlugin, html, type ResolvedLink } from '../../src/api';

interface OpenDoc {
  label: string | number;
  doc: string;
  input?: Record<string, unknown> | null;
}

/** Scalars keep their text. Anything else has none. */
function variablesOf({ input }: OpenDoc): Record<string, string> {
  return Object.fromEntries(
    Object.entries(input ?? {}).map(([name, value]) => [
      name,
      typeof value === 'object' ? '' : String(value),
    ]),
  );
}

export default definePlugin({
  activate({ blocks, catalog, ui }) {
    async function find({ doc }: OpenDoc, from: string): Promise<ResolvedLink | null> {
      const link = await catalog.resolve(doc, from);
      return link?.path.endsWith('.md') ? link : null;
    }

    blocks.register<OpenDoc, ResolvedLink | null>({
      language: 'vector-open-doc',
      load: (data, { page }) => find(data, page.path),
      faults: ({ doc }, link) => (link ? [] : [{ key: 'doc', message: `No document is called "${doc}".` }]),
      render({ label, doc }, _block, link) {
        const hover =
          link === null ? `Broken link: no document is called "${doc}"` : (link?.item?.title ?? doc);
        return html`<a href="#" class="open-doc${link === null && ' broken-link'}" data-event="open" data-hover="${hover}">${label}</a>`;
      },
      publish: ({ label, doc }) => html`<a href="#" class="open-doc" data-link="${doc}">${label}</a>`,
      async handle(data, { block: { page, line } }) {
        const link = await find(data, page.path);
        if (!link)
          throw new WorkbenchError('broken-link', `No document is called "${data.doc}". Correct "doc".`, {
            path: page.path,
            line,
          });
        await ui.openPage(link.path, {
          anchor: link.anchor,
          variables: variablesOf(data),
        });
      },
    });
  },
});
