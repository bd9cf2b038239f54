/** What agents are taught about context. */
export const GUIDE = {
  title: 'Context',
  summary: `Before you work on a task, a document or a source file, run \`vwb context ID_OR_PATH\` or the tool \`context_get\`.
It gives the decisions, blockers, open review threads and lessons that bear on it.`,
  details: `Read any item with \`vwb item show ID\` or \`item_show\`, and find one with \`vwb search WORDS\` or \`catalog_search\`.
Context is ranked and cut to a budget of tokens, which \`--budget\` raises.`,
  isSecondary: true,
  isUsed: async (): Promise<boolean> => true,
};
