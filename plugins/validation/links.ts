// Dead links and images, in every kind of item.
import {
  filterGivingWay,
  findAnchor,
  giveWay,
  shortNameIn,
  type Item,
  type Outline,
  type PluginContext,
  type Problem,
  type ResolverOfMany,
} from '../../src/api';
import { ambiguityOf } from './ambiguity';
import type { Rule } from './contract';
import { foldForeign } from './foreign';

/** Templates and prompts link to placeholders. */
const PLACEHOLDER = /#\{|<.*>/;

/** Nobody edits a thread once it is resolved. */
const isEdited = ({ external, path, role, phase }: Item): boolean =>
  !external && path !== '' && !(role === 'thread' && phase === 'done');

class LinkChecker {
  private readonly outlines = new Map<string, Promise<Pick<Outline, 'headings' | 'targets'> | undefined>>();
  private readonly isUnknown = (target: string): boolean => !this.names.has(target);

  /** Most links are an item's exact id or short name, one of `names`, and need no resolving. */
  constructor(
    private readonly ctx: PluginContext,
    private readonly resolve: ResolverOfMany,
    private readonly names: ReadonlySet<string | undefined>,
    private readonly shared: ReadonlySet<string | undefined>,
  ) {}

  /** A quick test that spares most items the rest. */
  mayHaveFaults(item: Item): boolean {
    return (
      this.shared.size > 0 || this.ctx.catalog.linksWhere(item, this.isUnknown).some(link => !link.tentative)
    );
  }

  async check({ path, links }: Item): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const { target, line, tentative, type } of links) {
      const isShared = this.shared.size > 0 && this.shared.has(shortNameIn(target));
      const ambiguity =
        isShared && !(await this.resolve(target, path)) && (await ambiguityOf(this.ctx.catalog, target));
      if (ambiguity) {
        problems.push({ path, line, rule: 'ambiguous-link', severity: 'warning', message: ambiguity });
        continue;
      }
      if (tentative || this.names.has(target) || PLACEHOLDER.test(target)) continue;
      const message = await this.faultOf(target, path, type === 'embeds');
      if (message) problems.push({ path, line, rule: 'broken-link', severity: 'warning', message });
    }
    return problems;
  }

  private async faultOf(target: string, from: string, isImage: boolean): Promise<string | undefined> {
    const { path, anchor } = (await this.resolve(target, from)) ?? {};
    if (path === undefined) return isImage ? `The image "${target}" does not exist.` : this.whyDead(target);
    if (!anchor || !path.endsWith('.md') || /^(L\d+|top$)/.test(anchor)) return undefined;
    const outline = await this.outlineOf(path);
    return !outline || findAnchor(outline, anchor) ? undefined : `${path} has no heading "${anchor}".`;
  }

  /** A former id may fit two items: one has its number, and the other its slug. */
  private async whyDead(target: string): Promise<string> {
    const short = shortNameIn(target);
    const ambiguity = short && this.names.has(short) && (await ambiguityOf(this.ctx.catalog, target));
    return ambiguity || `The link to "${target}" is broken.`;
  }

  private outlineOf(path: string): Promise<Pick<Outline, 'headings' | 'targets'> | undefined> {
    const { files, markdown } = this.ctx;
    const outline =
      this.outlines.get(path) ??
      files
        .read(path)
        .then(markdown.outline)
        .then(
          ({ headings, targets }) => ({ headings, targets }),
          () => undefined,
        );
    this.outlines.set(path, outline);
    return outline;
  }
}

/** Each id and short name, and the short names that items with different ids share, as two clones' `rfc-7` do. */
function namesOf(items: readonly Item[]): { names: Set<string | undefined>; shared: Set<string> } {
  const names = new Set<string | undefined>();
  const repeated = new Map<string | undefined, Set<string>>();
  for (const { name } of items) {
    if (name && names.has(name)) repeated.set(name, new Set());
    names.add(name);
  }
  for (const { id, name, external } of items) {
    names.add(id);
    if (!external) repeated.get(name)?.add(id);
  }
  return {
    names,
    shared: new Set([...repeated].flatMap(([name = '', ids]) => (ids.size > 1 ? [name] : []))),
  };
}

export function linkRule(ctx: PluginContext): Rule {
  return {
    id: 'links',
    async check() {
      const items = await ctx.catalog.list();
      const { names, shared } = namesOf(items);
      const checker = new LinkChecker(ctx, await ctx.catalog.resolverOfMany(), names, shared);
      const problems: Problem[] = [];
      for (const item of await filterGivingWay(
        items,
        item => isEdited(item) && checker.mayHaveFaults(item),
      )) {
        for (const problem of await checker.check(item)) {
          // Its line in the review's file would say nothing.
          if (item.role === 'thread') problem.message += ` It is in the thread ${item.name ?? item.id}.`;
          problems.push(problem);
        }
        await giveWay();
      }
      return foldForeign(ctx.catalog, problems);
    },
  };
}
