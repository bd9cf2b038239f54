import {
  codeOf,
  isOpenTask,
  messageOf,
  requireTarget,
  shortNameIn,
  type Item,
  type PluginContext,
} from '../../src/api';
import { Citations } from '../citations/contract';
import { answersTo, mentionsOf, relatedTo } from './by-text';
import { Graph, isDecision, isRetired } from './graph';
import { Ranking, WEIGHT, type Entry } from './ranking';

export const MAX_ENTRIES = 60;
/** How many of an item's files, and of the items near it, are looked at in their turn. */
const MAX_FOLLOWED = 8;

export interface Target {
  path: string;
  item?: Item;
  /** A line of a source file, from 1. What its last commit names comes first. */
  line?: number;
  /** The text that `line` counts in, if that is not what is on disk. */
  text?: string;
}

export interface Gathered {
  entries: Entry[];
  /** The source files of an item. */
  files: string[];
  /** How many lighter entries there are beyond the limit. */
  leftOut: number;
  /** A sentence for each link of the item, or of what it is part of, that could mean several items. */
  ambiguities: string[];
}

/** Walks out from an item or a file. Each step goes a fixed distance, so a cycle of links costs nothing. */
class Gatherer {
  private readonly ranking = new Ranking();
  private readonly graph: Graph;

  constructor(private readonly ctx: PluginContext<unknown>) {
    this.graph = new Graph(ctx);
  }

  async around({ item, path, line, text }: Target, byText: boolean): Promise<Gathered> {
    if (!item && line !== undefined) await this.aroundLine(path, line, text);
    const files = item ? await this.aroundItem(item) : await this.aroundFile(path);
    if (byText) await this.addByText(item, item ? files.slice(0, 3) : [path]);
    await this.replaceSuperseded(item);
    return this.gathered(files, item && (await this.ambiguitiesOf(item)));
  }

  async answering(question: string): Promise<Gathered> {
    const answers = await answersTo(this.ctx, question);
    for (const { item, weight, why, anchor } of answers) this.ranking.add(item, weight, why, { anchor });
    for (const { item } of answers.slice(0, 2)) await this.addDecisionsOf(item, WEIGHT.inheritedDecision);
    await this.replaceSuperseded(undefined);
    return this.gathered([]);
  }

  private gathered(files: string[], ambiguities: string[] = []): Gathered {
    const all = this.ranking.best();
    const leftOut = Math.max(0, all.length - MAX_ENTRIES);
    return { entries: all.slice(0, MAX_ENTRIES), files, leftOut, ambiguities };
  }

  private async ambiguitiesOf(item: Item): Promise<string[]> {
    const found = new Set<string>();
    for (const { id, links } of [item, ...(await this.graph.family(item)).ancestors])
      for (const { target } of links.filter(link => shortNameIn(link.target)))
        await requireTarget(this.ctx.catalog, target).catch((error: unknown) => {
          if (codeOf(error) === 'ambiguous') found.add(`In ${id}, ${messageOf(error)}`);
        });
    return [...found];
  }

  private async aroundItem(item: Item): Promise<string[]> {
    const { ranking, graph } = this;
    ranking.add(item, WEIGHT.target, 'the item itself');
    const { ancestors, blockers, blocked, children } = await graph.family(item);
    for (const blocker of blockers) {
      if (isOpenTask(blocker)) ranking.add(blocker, WEIGHT.openBlocker, 'blocks it');
      else ranking.add(blocker, WEIGHT.linked, 'blocked it, and is closed');
    }
    for (const [depth, ancestor] of ancestors.entries()) {
      ranking.add(
        ancestor,
        WEIGHT.parent - 8 * depth,
        depth === 0 ? 'its parent' : `the parent of ${ancestors[depth - 1]?.id}`,
      );
      for (const blocker of (await graph.family(ancestor)).blockers.filter(isOpenTask))
        ranking.add(blocker, WEIGHT.openWork, `blocks ${ancestor.id}, which it is part of`);
      for (const part of (await graph.family(ancestor)).children.filter(({ role }) => role === 'note'))
        ranking.add(part, WEIGHT.plan, `is part of ${ancestor.id}`);
      await this.addDecisionsOf(ancestor, WEIGHT.inheritedDecision);
    }
    for (const child of children)
      ranking.add(child, isOpenTask(child) ? WEIGHT.closedWork : WEIGHT.mention, 'is part of it');
    for (const waiting of blocked) ranking.add(waiting, WEIGHT.closedWork, 'waits for it');
    const family = new Set([...ancestors, ...blockers, ...blocked, ...children].map(({ key }) => key));
    const linked = (await graph.outgoing(item)).filter(
      link => (link.anchor || !family.has(link.item.key)) && !isRetiredNote(link.item),
    );
    if (item.role === 'task') {
      const rules = (await this.ctx.catalog.list()).filter(
        ({ role, type }) => role === 'note' && type === 'rules',
      );
      for (const rule of rules) ranking.add(rule, WEIGHT.rules, 'a rule of this project');
    }
    for (const { item: other, anchor } of linked)
      ranking.add(
        other,
        isDecision(other) ? WEIGHT.decision : WEIGHT.linked,
        isDecision(other) ? 'it rests on this' : 'it links to this',
        { anchor },
      );
    for (const { item: other } of linked.filter(link => isDecision(link.item)).slice(0, MAX_FOLLOWED))
      await this.addDecisionsOf(other, WEIGHT.farDecision);
    for (const { thread, why } of await this.ctx.use(Citations).openThreadsAbout(item))
      ranking.add(thread, WEIGHT.openThread, `an open thread ${why}`);
    for (const other of await graph.incoming(item)) {
      if (other.role === 'thread' || other.role === 'record' || isRetired(other)) continue;
      ranking.add(other, other.role === 'note' ? WEIGHT.memory : WEIGHT.mention, 'links to it');
    }
    const files = (await graph.filesOf(item)).map(({ path }) => path);
    for (const path of files.slice(0, MAX_FOLLOWED)) await this.addCiting(path, path, 0.7);
    return files;
  }

  private async aroundLine(path: string, line: number, text: string | undefined): Promise<void> {
    for (const { item, commit } of await this.graph.namedByCommitOf(path, line, text)) {
      const why = `commit ${commit.id.slice(0, 7)}, which wrote line ${line}, names it`;
      this.ranking.add(item, WEIGHT.wroteLine, why);
      if (item.role !== 'task') continue;
      for (const task of [item, ...(await this.graph.family(item)).ancestors])
        await this.addDecisionsOf(task, WEIGHT.decisionOfLine);
    }
  }

  private async aroundFile(path: string): Promise<string[]> {
    await this.addCiting(path, 'this file', 1);
    for (const former of await this.graph.formerNames(path))
      await this.addCiting(former, `this file as ${former}`, 0.9);
    for (const { item, commit } of await this.graph.namedByCommitsTo(path)) {
      const weight = isDecision(item)
        ? WEIGHT.decision
        : isOpenTask(item)
          ? WEIGHT.openWork
          : WEIGHT.closedWork;
      this.ranking.add(item, weight, `commit ${commit.id.slice(0, 7)} to this file names it`);
    }
    for (const { item } of this.ranking
      .best()
      .filter(entry => entry.item.role === 'task')
      .slice(0, MAX_FOLLOWED))
      await this.addDecisionsOf(item, WEIGHT.inheritedDecision);
    return [];
  }

  private async addDecisionsOf(from: Item, weight: number): Promise<void> {
    for (const { item, anchor } of await this.graph.outgoing(from))
      if (isDecision(item)) this.ranking.add(item, weight, `${from.id} rests on this`, { anchor });
  }

  /** `share` is less than 1 for a file that is only near the target. */
  private async addCiting(path: string, label: string, share: number): Promise<void> {
    for (const { item, pattern, symbol } of await this.ctx.use(Citations).citing(path)) {
      const isThread = item.role === 'thread';
      if ((isThread && item.phase === 'done') || isRetiredNote(item) || item.role === 'record') continue;
      const other =
        item.role === 'note' ? WEIGHT.memory : isOpenTask(item) ? WEIGHT.openWork : WEIGHT.closedWork;
      const weight = isThread ? WEIGHT.openThread : isDecision(item) ? WEIGHT.citesFile : other;
      const isInFolder = pattern.startsWith(`${path}/`);
      const isExact = pattern === path || isInFolder;
      const cited = isInFolder ? pattern : label;
      const why = isThread
        ? `an open thread on ${cited}`
        : `cites ${symbol ? `${symbol} in ` : ''}${cited}${isExact ? '' : `, as part of ${pattern}`}`;
      this.ranking.add(item, weight * share - (isExact ? 0 : 5), why, { symbol });
    }
  }

  private async addByText(item: Item | undefined, files: readonly string[]): Promise<void> {
    const { ctx, ranking } = this;
    for (const path of files) {
      for (const [rank, note] of (await mentionsOf(ctx, path)).entries())
        ranking.add(note, WEIGHT.linked - rank, `mentions ${item ? path : 'this file'}`);
    }
    const listed = new Set(ranking.best().map(entry => entry.item.key));
    for (const entry of item ? await relatedTo(ctx, item, ({ key }) => !listed.has(key)) : [])
      ranking.add(entry.item, entry.weight, entry.why);
  }

  private async replaceSuperseded(target: Item | undefined): Promise<void> {
    for (const { item, weight, why, symbol } of this.ranking
      .best(2 * MAX_ENTRIES)
      .filter(entry => isDecision(entry.item))) {
      const current = await this.inForce(item);
      if (item.key === target?.key) {
        for (const successor of current) this.ranking.add(successor, WEIGHT.target - 1, 'supersedes it');
      } else if (current.length > 0 || isRetired(item)) {
        this.ranking.remove(item);
        for (const successor of current)
          this.ranking.add(successor, weight, `supersedes ${item.id} (${why})`, { symbol });
        if (current.length === 0) this.ranking.add(item, WEIGHT.retired, `${why}, but it is ${item.status}`);
      }
    }
  }

  /** The ends of a document's chains of successors. Documents that supersede each other in a ring have none. */
  private async inForce(item: Item): Promise<Item[]> {
    const reached = new Map([[item.key, item]]);
    const ends: Item[] = [];
    for (const next of reached.values()) {
      const successors = await this.graph.successorsOf(next);
      if (successors.length === 0 && next !== item) ends.push(next);
      for (const successor of successors)
        if (!reached.has(successor.key)) reached.set(successor.key, successor);
    }
    return ends;
  }
}

function isRetiredNote(item: Item): boolean {
  return item.role === 'note' && isRetired(item);
}

/** With `recall` off, only what cites or links counts, and no text is searched. */
export function gather(
  ctx: PluginContext<unknown>,
  target: Target,
  { recall = true } = {},
): Promise<Gathered> {
  return new Gatherer(ctx).around(target, recall);
}

export function gatherAnswers(ctx: PluginContext<unknown>, question: string): Promise<Gathered> {
  return new Gatherer(ctx).answering(question);
}
