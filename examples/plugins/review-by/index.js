const FIELD = 'review-by';

/** @param {string} date */
const isDate = date => /^\d{4}-\d\d-\d\d$/.test(date) && !Number.isNaN(Date.parse(date));
/** @param {string} date */
const isDue = date => isDate(date) && Date.parse(date) <= Date.now();

/**
 * @param {import('vector-workbench/api').PluginContext<{ severity: 'warning' | 'error' }>} ctx
 * @param {import('vector-workbench/api').Api} api
 */
export function activate(ctx, { readFrontmatter }) {
  /** @param {string} text */
  function reviewOf(text) {
    const frontmatter = readFrontmatter(text);
    const date = frontmatter?.fields[FIELD];
    return frontmatter && date ? [{ date: String(date), line: frontmatter.lineOf([FIELD]) }] : [];
  }

  async function reviews() {
    const found = [];
    for (const { id, path } of await ctx.catalog.list('document')) {
      found.push(...reviewOf(await ctx.files.read(path)).map(review => ({ id, path, ...review })));
    }
    return found.sort((a, b) => a.date.localeCompare(b.date));
  }

  ctx.actions.handle('review-by.due', {
    run: async () => (await reviews()).filter(({ date }) => isDue(date)),
    format: (due, style) => style.table(due.map(({ date, id }) => [date, id])) || 'Nothing is due.',
  });

  /** @type {import('vector-workbench/api').ValidationService | undefined} */
  const validation = ctx.useOptional('validation');
  const rule = validation?.addRule({
    id: FIELD,
    check: async () =>
      (await reviews())
        .filter(({ date }) => isDue(date) || !isDate(date))
        .map(({ path, line, date }) => ({
          path,
          line,
          rule: FIELD,
          severity: ctx.settings.severity,
          message: isDate(date)
            ? `This was due for review on ${date}.`
            : `Write "${FIELD}" as YYYY-MM-DD, not "${date}".`,
        })),
  });

  /** @type {import('vector-workbench/api').LensService | undefined} */
  const lenses = ctx.useOptional('codelens');
  const source = lenses?.addSource({
    lenses: ({ text }) =>
      reviewOf(text).flatMap(({ date, line }) => (isDue(date) ? [{ line, title: 'Due for review' }] : [])),
  });

  for (const registration of [rule, source]) if (registration) ctx.own(registration);
}
