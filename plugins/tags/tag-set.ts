import { token, type Item, type Markdown } from '../../src/api';
import type { TagService } from './contract';

export const TagSetToken = token<TagSet>('tags.set');

const CORE_TAGS = ['idea', 'question', 'bug', 'change', 'todo', 'nit', 'praise'];
/** A code span, which is kept, or a word that starts with a slash and does not go on as a path. */
const CODE_OR_TAG = /(`+)(?!`).*?(?<!`)\1(?!`)|(?<=^|\s)\/([A-Za-z][\w-]*)(?=$|\s|[.,:;!?](?:\s|$))( ?)/gs;

export class TagSet implements TagService {
  personal: () => readonly string[] = () => [];

  constructor(
    private readonly team: readonly string[],
    private readonly markdown: Markdown,
  ) {}

  known(): string[] {
    return [...new Set([...CORE_TAGS, ...this.team, ...this.personal()])];
  }

  async extract(comment: string): Promise<{ body: string; tags: string[] }> {
    const known = this.known();
    const tags = new Set<string>();
    const lines = comment.split('\n');
    // Only prose holds tags, which leaves fenced and indented code alone.
    for (const { line, source } of (await this.markdown.outline(comment)).prose) {
      const count = source.split('\n').length;
      const text = lines.slice(line - 1, line - 1 + count).join('\n');
      const rest = text.replace(CODE_OR_TAG, (match, _ticks, tag?: string) =>
        tag && known.includes(tag) && tags.add(tag) ? '' : match,
      );
      lines.splice(line - 1, count, ...rest.split('\n'));
    }
    return {
      body: lines
        .join('\n')
        .replace(/^\s*\n/, '')
        .trimEnd(),
      tags: [...tags],
    };
  }
}

/** The items of each tag, by tag name. */
export function groupByTag(items: readonly Item[]): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items)
    for (const tag of new Set(item.tags)) if (!groups.get(tag)?.push(item)) groups.set(tag, [item]);
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}

export function withAllTags(items: readonly Item[], tags: readonly string[]): Item[] {
  return items.filter(item => tags.every(tag => item.tags.includes(tag)));
}
