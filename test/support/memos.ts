/** A vault with one type, `memo`. Each entry is `[title, body, more frontmatter]`, and is numbered from 1. */
export function memos(...entries: string[][]) {
  return {
    '.vector/document-types.yaml': 'document-types:\n  memo: { layout: directory, code-width: 3 }\n',
    ...Object.fromEntries(
      entries.map(([title, body = '', front = ''], index) => [
        `doc/memo/memo-00${index + 1}-m.md`,
        `---\ntitle: ${title}\n${front}---\n# ${title}\n\n${body}\n`,
      ]),
    ),
  };
}
