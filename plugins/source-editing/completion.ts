import { isRecord, type Fence, type PluginContext } from '../../src/api';
import { headingsOf } from './links';

export interface Suggestion {
  kind: 'item' | 'anchor' | 'key' | 'value' | 'fence';
  label: string;
  detail?: string;
  /** The default is the label. */
  insert?: string;
}

/** The suggestions replace `typed` characters before the cursor and `rest` after it. */
export interface Completion {
  typed: number;
  rest?: number;
  suggestions: Suggestion[];
}

/** `line` starts at 1 and `column` at 0. */
export interface Cursor {
  path: string;
  text: string;
  line: number;
  column: number;
}

/** Fence keys whose value is an id. */
const ID_KEYS = ['doc', 'prompt', 'link'];

async function itemSuggestions({ catalog }: PluginContext, suffix = ''): Promise<Suggestion[]> {
  return (await catalog.list()).map(({ id, title, status }) => ({
    kind: 'item',
    label: id,
    insert: id + suffix,
    detail: [title, status].filter(Boolean).join(' · '),
  }));
}

async function inFence(ctx: PluginContext, fence: Fence, before: string): Promise<Completion | undefined> {
  const { properties } =
    ctx.blocks.declared().find(({ language }) => language === fence.language)?.schema ?? {};
  if (!isRecord(properties)) return undefined;
  const fieldOf = (key: string): Record<string, unknown> =>
    isRecord(properties[key]) ? properties[key] : {};
  const [, key, value = ''] = /^[\s>]*([\w-]+):\s(?:.*[\s,["'])?([^\s,["']*)$/.exec(before) ?? [];
  if (key !== undefined) {
    if (!(key in properties)) return undefined;
    if (ID_KEYS.includes(key)) return { typed: value.length, suggestions: await itemSuggestions(ctx) };
    const field = fieldOf(key);
    const listed = (isRecord(field.items) && field.items.enum) || field.enum;
    const values: unknown[] = Array.isArray(listed) ? listed : field.type === 'boolean' ? [true, false] : [];
    return { typed: value.length, suggestions: values.map(one => ({ kind: 'value', label: String(one) })) };
  }
  const typed = /^[\s>]*([\w-]*)$/.exec(before)?.[1];
  if (typed === undefined) return undefined;
  const used = fence.body.split('\n').map(line => line.slice(0, line.indexOf(':') + 1));
  const suggestions = Object.keys(properties)
    .filter(name => !used.includes(`${name}:`))
    .map((name): Suggestion => ({
      kind: 'key',
      label: name,
      insert: `${name}: `,
      detail: String(fieldOf(name).description ?? ''),
    }));
  return { typed: typed.length, suggestions };
}

async function inLink(
  ctx: PluginContext,
  path: string,
  before: string,
  after: string,
): Promise<Completion | undefined> {
  const wikilink = /\[\[([^[\]|]*)$/.exec(before)?.[1];
  const written = wikilink ?? /\]\(([^()\s]*#[^()\s]*)$/.exec(before)?.[1];
  const isInCode = before.replace(/(`+).*?\1/g, '').includes('`');
  if (written === undefined || isInCode) return undefined;
  const closing = wikilink === undefined || /^[^[]*\]\]/.test(after) ? '' : ']]';
  // A lone "]" is half of the closing, and is replaced with it.
  const rest = closing ? Number(after.startsWith(']')) : after.search(/[\]|#)\\]|$/);
  const hash = written.indexOf('#');
  if (hash === -1) return { typed: written.length, rest, suggestions: await itemSuggestions(ctx, closing) };
  const link = await ctx.catalog.resolve(written.slice(0, hash), path);
  const headings = link?.path.endsWith('.md') ? await headingsOf(ctx, link.path) : [];
  return {
    typed: written.length - hash - 1,
    rest,
    suggestions: headings.map(({ anchor, text }) => ({
      kind: 'anchor',
      label: anchor,
      detail: text,
      insert: anchor + closing,
    })),
  };
}

export async function complete(
  ctx: PluginContext,
  { path, text, line, column }: Cursor,
): Promise<Completion | undefined> {
  const source = text.split(/\r?\n/)[line - 1] ?? '';
  const before = source.slice(0, column);
  const { fences } = await ctx.markdown.outline(text);
  const fence = fences.find(other => other.line <= line && line <= other.endLine);
  if (!fence) return inLink(ctx, path, before, source.slice(column));
  if (fence.line < line) return inFence(ctx, fence, before);
  const typed = /(?:```|~~~)([\w-]+)$/.exec(before)?.[1];
  if (typed === undefined) return undefined;

  return {
    typed: typed.length,
    suggestions: ctx.blocks.declared().map(({ language, description }) => ({
      kind: 'fence',
      label: language,
      detail: description,
    })),
  };
}
