import { parseTree, type Node } from 'jsonc-parser';

type Container = Record<string, unknown> | unknown[];

/** A member of an array or object as it will be written. `from` is its place in the original, if it had one. */
interface Member {
  text: string;
  from?: number;
}

const LONGEST_INLINE = 72;

const isContainer = (value: unknown): value is Container => typeof value === 'object' && value !== null;
const endOf = (node: Node): number => node.offset + node.length;

function inline(value: unknown): string {
  if (!isContainer(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  const members = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}: ${inline(member)}`);
  return members.length > 0 ? `{ ${members.join(', ')} }` : '{}';
}

/** Writes a changed value back, copying from the original text everything that is as it was. */
class Printer {
  private readonly origins = new Map<Container, Node>();
  private readonly newline: string;
  private readonly step: string;

  constructor(private readonly text: string) {
    this.newline = text.includes('\r\n') ? '\r\n' : '\n';
    this.step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  }

  remember(value: unknown, node: Node): void {
    if (!isContainer(value)) return;
    this.origins.set(value, node);
    if (Array.isArray(value)) node.children?.forEach((child, index) => this.remember(value[index], child));
    else for (const [key, child] of this.valuesOf(node)) this.remember(value[key], child);
  }

  /** `old` is what stood in this place. Without an `indent`, new values stay on one line. */
  print(value: unknown, old: Node | undefined, indent: string | undefined): string {
    if (!isContainer(value))
      return old && !old.children && old.value === value ? this.slice(old) : JSON.stringify(value);
    const isAlike = old?.type === (Array.isArray(value) ? 'array' : 'object');
    const node = this.origins.get(value) ?? (isAlike ? old : undefined);
    const children = node?.children ?? [];
    const [first, last] = [children[0], children.at(-1)];
    if (node && !first && Object.keys(value).length === 0) return this.slice(node);
    if (!node || !first || !last) return this.fresh(value, indent);

    const opening = this.text.slice(node.offset, first.offset);
    const gaps = children
      .slice(1)
      .map((child, at) => this.text.slice(endOf(children[at] ?? first), child.offset));
    const usualGap = gaps.at(-1) ?? `,${opening.includes('\n') ? opening.slice(1) : ' '}`;
    const inner = /\n([ \t]*)$/.exec(usualGap)?.[1];
    const members = Array.isArray(value)
      ? this.elements(value, children, inner)
      : this.properties(value, node, inner);
    if (members.length === 0) return inline(value);
    const body = members.map(
      ({ text, from }, at) => (at > 0 ? (gaps[(from ?? 0) - 1] ?? usualGap) : '') + text,
    );
    return opening + body.join('') + this.text.slice(endOf(last), endOf(node));
  }

  private elements(values: unknown[], children: Node[], indent: string | undefined): Member[] {
    const unused = new Map(children.map((child, at) => [child, at]));
    return values.map(value => {
      const old = isContainer(value)
        ? this.origins.get(value)
        : children.find(child => unused.has(child) && !child.children && child.value === value);
      const from = old && unused.get(old);
      if (old) unused.delete(old);
      return { text: this.print(value, old, indent), from };
    });
  }

  private properties(record: Record<string, unknown>, node: Node, indent: string | undefined): Member[] {
    const current = this.valuesOf(node);
    const kept = (node.children ?? []).flatMap((property, from) => {
      const [name, old] = property.children ?? [];
      const key = String(name?.value);
      if (!old || !Object.hasOwn(record, key)) return [];
      const value = current.get(key) === old ? this.print(record[key], old, indent) : this.slice(old);
      return [{ text: this.text.slice(property.offset, old.offset) + value, from }];
    });
    const added = Object.keys(record)
      .filter(key => !current.has(key))
      .map(key => ({ text: `${JSON.stringify(key)}: ${this.print(record[key], undefined, indent)}` }));
    return [...kept, ...added];
  }

  private fresh(value: Container, indent: string | undefined): string {
    const isShort = !Object.values(value).some(isContainer) && inline(value).length <= LONGEST_INLINE;
    if (indent === undefined || isShort) return inline(value);
    const inner = indent + this.step;
    const [open, close] = Array.isArray(value) ? '[]' : '{}';
    const lines = Object.entries(value).map(
      ([key, member]) =>
        inner +
        (Array.isArray(value) ? '' : `${JSON.stringify(key)}: `) +
        this.print(member, undefined, inner),
    );
    return [open, lines.join(`,${this.newline}`), indent + close].join(this.newline);
  }

  /** Of a repeated key the last one counts, as in `JSON.parse`. */
  private valuesOf(object: Node): Map<string, Node> {
    return new Map(
      (object.children ?? []).flatMap(({ children: [name, value] = [] }) =>
        value ? [[String(name?.value), value] as const] : [],
      ),
    );
  }

  private slice(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }
}

/**
 * Lets `change` alter the parsed value in place, and returns the text with only those bytes changed. New values
 * follow the spacing around them, where jsonc-parser's own `modify` would reformat their neighbours, and parse the
 * text again for each. Remove a key with `delete`. Throws if `text` is not JSON.
 */
export function editJson(text: string, change: (value: unknown) => void): string {
  const value: unknown = JSON.parse(text);
  const root = parseTree(text);
  if (!root) return text;
  const printer = new Printer(text);
  printer.remember(value, root);
  change(value);
  return text.slice(0, root.offset) + printer.print(value, root, '') + text.slice(endOf(root));
}

/** The one stretch in which two texts differ. It never splits a CRLF or a surrogate pair. */
export function difference(before: string, after: string): { start: number; end: number; text: string } {
  const shortest = Math.min(before.length, after.length);
  const splits = (at: number): boolean => /[\r\uD800-\uDBFF]/.test(before[at - 1] ?? '');
  let [start, tail] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  if (splits(start)) start--;
  while (tail < shortest - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  if (tail > 0 && splits(before.length - tail)) tail--;
  return { start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}
