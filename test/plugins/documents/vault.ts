export const TYPES = '.vector/document-types.yaml';

export const CONFIG = `doc-type: {template: t, prompt-template: t, prompt: prompts-001-ask, create-document-type-form: note-01-form}
document-types:
  rfc: # decisions
    layout: status
    code-width: 4
    statuses: [draft, accepted]
    initial-status: draft
    prompt: prompts-001-ask
    create-document-form: note-01-form
  how-to: {layout: category, code-width: 3, prompt: prompts-001-ask, create-document-form: note-01-form}
  note: {layout: directory, code-width: 2, prompt: prompts-001-ask, create-document-form: note-01-form}
  prompts: {layout: category, code-width: 3, prompt: prompts-001-ask, create-document-form: note-01-form}
`;

/** A valid document at `path`, as one entry of a project's files. */
export function doc(path, { title = 'A title', body = '', fields = '' } = {}) {
  const [, type, group, id, code, slug] = /doc\/([^/]+)\/(?:(.+)\/)?(\1-(\d+)-(.+))\.md$/.exec(path);
  const place = group ? `${type === 'rfc' ? 'status' : 'category'}: ${group}\n` : '';
  const head = `id: ${id}\ntype: ${type}\ncode: "${code}"\nslug: ${slug}\ntitle: ${title}\ndescription: Words.\n`;
  return { [path]: `---\n${head}${place}created: 2027-01-01\ntags: []\n${fields}---\n${body}` };
}

export const CACHE = 'doc/rfc/draft/rfc-0007-cache.md';
export const SHARED = '.vector-database/packages/acme/doc/rfc/draft/rfc-0007-shared.md';

export const VAULT = {
  [TYPES]: CONFIG,
  ...doc(CACHE, { title: 'Cache', body: '# Cache\n\n## Notes\n' }),
  ...doc('doc/rfc/accepted/rfc-0010-queue.md', { title: 'Queue' }),
  ...doc('doc/how-to/ops/how-to-007-use-2-keys.md', { title: 'Use two keys' }),
  ...doc('doc/note/note-01-form.md', { title: 'Form' }),
  ...doc('doc/prompts/authoring/prompts-001-ask.md', {
    body: 'Write #{doc-type} #{code} #{slug} #{file-path} #{layout}\n',
  }),
  [`.vector-database/packages/acme/${TYPES}`]: CONFIG,
  ...doc(SHARED, { title: 'Shared' }),
};
