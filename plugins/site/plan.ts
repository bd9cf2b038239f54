// Which pages there are, where each lies, and how they are grouped.
import { posix } from 'node:path';
import type { Catalog, Item, ItemGraph } from '../../src/api';
import { Addresses, HOME, slugOf } from './addresses';

export interface Entry {
  address: string;
  title: string;
  path: string;
  /** Absent for a file that only holds a list of tasks. */
  item?: Item;
  /** The items that are lines of it. */
  lines: Item[];
  /** The feature or change that it is a part of. */
  owner?: Entry;
}

export interface Group {
  address: string;
  label: string;
  /** The kind's label, where a kind is divided by type. */
  heading?: string;
  entries: Entry[];
  /** Of the entries that are no part of another. */
  count: number;
}

const ACRONYM = /\b(adr|ai|api|faq|prd|rfc)\b/g;
const ROLE_ORDER = ['decision', 'task', 'note', 'record', 'thread'];
const { compare } = new Intl.Collator('en', { numeric: true });

export const isMarkdown = (path: string): boolean => /\.md$/i.test(path);
export const anchorOfLine = ({ id }: Item): string => `task:${slugOf(id).replace(/^.*\//, '')}`;

function labelOf(name: string): string {
  const words = name.replaceAll('-', ' ').replace(ACRONYM, word => word.toUpperCase());
  return words.replace(/^./, first => first.toUpperCase());
}

/** A short name outlasts a change of title. Archiving may put a date before an id. */
function shortNameOf({ kind, name, id, status }: Item): string {
  return `${kind}/${name ?? (status === 'archived' ? id.replace(/^\d{4}-\d\d-\d\d-/, '') : id)}`;
}

const firstItemOf = ({ item, lines }: Entry): Item => item ?? (lines[0] as Item);

function entriesOf(items: readonly Item[]): Entry[] {
  const files = new Map<string, Entry>();
  const entries: Entry[] = [];
  for (const item of items) {
    const { path, title } = item;
    const entry = files.get(path) ?? { address: '', title: posix.basename(path), path, lines: [] };
    if (!files.has(path)) entries.push(entry);
    if (isMarkdown(path)) files.set(path, entry);
    if (isMarkdown(path) && item.endLine) entry.lines.push(item);
    else if (!entry.item) Object.assign(entry, { item, title: title || item.id });
  }
  return entries;
}

export class Plan {
  readonly addresses = new Addresses();
  readonly entries: Entry[];
  readonly groups: Group[];
  private readonly byPath = new Map<string, string>();
  private readonly byItem = new Map<Item, string>();
  private readonly byKey = new Map<string, string>();

  constructor(
    items: readonly Item[],
    graph: ItemGraph,
    private readonly catalog: Catalog,
  ) {
    // Not by path, which changes with a status: the order decides who keeps an address that two want.
    this.entries = entriesOf(items).sort(
      (a, b) => compare(firstItemOf(a).key, firstItemOf(b).key) || compare(a.title, b.title),
    );
    const byItem = new Map(this.entries.map(entry => [entry.item, entry]));
    const byFolder = new Map(
      items
        .filter(({ role, id, path }) => role === 'decision' && id === posix.basename(posix.dirname(path)))
        .map(item => [posix.dirname(item.path), item]),
    );
    /** The feature whose own folder holds the file, as it does a plan or a checklist. */
    const featureAbove = (path: string): Item | undefined =>
      path.includes('/')
        ? (byFolder.get(posix.dirname(path)) ?? featureAbove(posix.dirname(path)))
        : undefined;
    for (const entry of this.entries) {
      // A file that is known only by its path goes wherever its owner's folder does.
      const isNamed = entry.item && entry.item.id !== entry.path;
      const top = isNamed
        ? undefined
        : (graph.ancestorsOf(firstItemOf(entry)).find(({ role }) => role === 'decision') ??
          featureAbove(entry.path));
      if (top && top.id !== top.path && entry.path.startsWith(`${posix.dirname(top.path)}/`))
        entry.owner = byItem.get(top);
    }
    this.giveAddresses();
    this.groups = this.group();
  }

  /** Undefined for what has no page. */
  addressOf({ item, path }: { item?: Item; path: string }): string | undefined {
    return (item && this.byItem.get(item)) ?? this.byPath.get(path) ?? this.byKey.get(item?.key ?? '');
  }

  addressOfKey(key: string): string | undefined {
    return this.byKey.get(key);
  }

  /** For a page that is no item. */
  add(name: string, path: string): string {
    const address = this.addresses.claim(name);
    this.byPath.set(path, address);
    return address;
  }

  private giveAddresses(): void {
    const wanted = (entry: Entry): string =>
      slugOf(entry.item ? shortNameOf(entry.item) : `${firstItemOf(entry).kind}/${entry.path}`);
    const names = new Map(this.entries.filter(({ owner }) => !owner).map(entry => [entry, wanted(entry)]));
    const counts = new Map<string, number>();
    for (const name of names.values()) counts.set(name, (counts.get(name) ?? 0) + 1);
    for (const [entry, name] of names) {
      const { item, path } = entry;
      const isHome = /^readme\.md$/i.test(path) && !this.entries.some(({ address }) => address === HOME);
      entry.address = isHome
        ? HOME
        : this.addresses.claim(item && counts.get(name) !== 1 ? `${item.kind}/${item.id}` : name);
    }
    for (const entry of this.entries) {
      const { owner, path, item, lines } = entry;
      if (owner) {
        const below = path.slice(posix.dirname(owner.path).length);
        entry.address = this.addresses.claim(owner.address.replace(/\.html$/, '') + below);
        if (!item) entry.title = `Tasks of ${owner.title}`;
      }
      if (path !== '' && !this.byPath.has(path)) this.byPath.set(path, entry.address);
      for (const one of item ? [item, ...lines] : lines) {
        const address = one === item ? entry.address : `${entry.address}#${anchorOfLine(one)}`;
        this.byItem.set(one, address);
        // Two files may share an id.
        if (!this.byKey.has(one.key)) this.byKey.set(one.key, address);
      }
    }
  }

  /** By kind or, where names begin with their type as `rfc-7` does, by type. */
  private group(): Group[] {
    const groups = new Map<string, Group>();
    for (const entry of this.entries) {
      const { kind, type, name } = firstItemOf(entry.owner ?? entry);
      const kinds = `${labelOf(this.catalog.labelOf(kind))}s`.replace(/ys$/, 'ies');
      const isTyped =
        type && type !== kind && name?.startsWith(`${type.toLowerCase()}-`) && !kind.endsWith(type);
      const key = isTyped ? `${kind}/${type}/index` : `${kind}/index`;
      const labels = isTyped ? { label: labelOf(type), heading: kinds } : { label: kinds };
      const group = groups.get(key) ?? {
        address: this.addresses.claim(key),
        ...labels,
        entries: [],
        count: 0,
      };
      groups.set(key, group);
      group.entries.push(entry);
      if (!entry.owner) group.count++;
    }
    const place = ({ address }: Entry): string => address.replace(/\.html$/, '');
    for (const { entries } of groups.values())
      entries.sort(
        (a, b) => compare(place(a.owner ?? a), place(b.owner ?? b)) || compare(place(a), place(b)),
      );
    const rank = ({ heading, entries: [first] }: Group): number =>
      heading ? -1 : ROLE_ORDER.indexOf(firstItemOf(first as Entry).role ?? 'note');
    return [...groups.values()].sort((a, b) => rank(a) - rank(b) || compare(a.address, b.address));
  }
}
