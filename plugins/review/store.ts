import { createHash } from 'node:crypto';
import { rmdir } from 'node:fs/promises';
import { Subject } from 'rxjs';
import {
  WorkbenchError,
  codeOf,
  didYouMean,
  parseJsonObject,
  problemFrom,
  type PluginContext,
  type Problem,
  type SourceHandle,
} from '../../src/api';
import type { RunRecord } from '../run-records/contract';
import { STORE, THREAD_KIND } from './contract';
import { formatJson, parseReview, withBodies, recordsIn, type ReviewFile } from './format';
import { RunFiles } from './run-files';

const REGISTRY = `${STORE}/registry.json`;
/** It ignores itself, so that one person's choice never meets another's in a merge. */
const PERSONAL = `${STORE}/.personal`;
const ACTIVE = `${PERSONAL}/active`;
const MAX_NAME_LENGTH = 80;

export interface Review {
  /** Its folder's name. */
  id: string;
  file: ReviewFile;
  /** Why the file cannot be read at the moment. `file` is then the last good one. */
  error?: unknown;
  /** Set for the review of a run. */
  run?: RunRecord;
}

/** Lighthouse and our version 0.1 list reviews here. It has version 1's meaning, in which the source is the base. */
interface Registry {
  activeReviewId?: string;
  reviews: { id: string; folder?: string; sourceBranch?: string; targetBranch?: string }[];
}

type Branches = Pick<ReviewFile, 'sourceBranch' | 'targetBranch'>;

export function pathOf(id: string): string {
  return `${STORE}/${id}/comments.json`;
}

export function idOf(path: string): string {
  return path.slice(STORE.length + 1, -'/comments.json'.length);
}

function parseRegistry(text = '{"version":1}'): Registry {
  const registry = parseJsonObject(text, REGISTRY, { version: 1 });
  const reviews: unknown = recordsIn(registry, 'reviews', REGISTRY);
  return { ...registry, reviews: reviews as Registry['reviews'] };
}

function entryOf({ reviews }: Registry, { id, file }: Review): Registry['reviews'][number] | undefined {
  const isPair = (a?: string, b?: string): boolean => a === file.targetBranch && b === file.sourceBranch;
  return (
    reviews.find(({ folder }) => folder === id) ??
    reviews.find(entry => !entry.folder && isPair(entry.sourceBranch, entry.targetBranch))
  );
}

/** Names collide, and git allows characters that Windows does not. Either way the name gets a hash of the pair. */
function folderFor({ sourceBranch, targetBranch }: Branches, taken: readonly string[]): string {
  const plain = `${sourceBranch}_${targetBranch}`.replaceAll('/', '-');
  const legal = [...plain.replace(/[\p{Cc}"<>|:*?\\]|^\.|[. ]$/gu, '-')].slice(0, MAX_NAME_LENGTH).join('');
  if (
    legal === plain &&
    Buffer.byteLength(plain) < 200 &&
    !taken.some(name => name.toLowerCase() === plain.toLowerCase())
  )
    return plain;
  return `${[...legal].slice(0, 50).join('')}-${createHash('sha256').update(`${sourceBranch}\0${targetBranch}`).digest('hex').slice(0, 8)}`;
}

const THREAD_STATUSES = [
  { name: 'unresolved', phase: 'open' },
  { name: 'resolved', phase: 'done' },
] as const;

/** The reviews on disk, and which of them is active. */
export class Store {
  readonly runFiles: RunFiles;
  /** Another review became the active one. The choice of a run's is in no file that is watched. */
  readonly activated$ = new Subject<void>();
  private readonly source: SourceHandle;
  private readonly known = new Map<string, { text: string; review: Review }>();

  constructor(private readonly ctx: PluginContext) {
    this.runFiles = new RunFiles(ctx);
    this.source = ctx.catalog.addSource({
      kind: THREAD_KIND,
      folder: STORE,
      pattern: '*/**/comments.json',
      statuses: () => [{ role: 'thread', statuses: THREAD_STATUSES }],
      withProse: withBodies,
    });
  }

  async ids(): Promise<string[]> {
    return [...(await this.source.paths()).map(idOf), ...this.runFiles.openRuns().map(({ id }) => id)];
  }

  /** A review that has never been readable is left out. The catalog reports it. */
  async all(): Promise<Review[]> {
    const results = await Promise.allSettled((await this.ids()).map(id => this.read(id)));
    return results.flatMap(result => (result.status === 'fulfilled' ? [result.value] : []));
  }

  /** The same object until its file changes. */
  async get(id: string): Promise<Review> {
    if (this.runFiles.runOf(id)) return this.read(id);
    const ids = await this.ids();
    if (ids.includes(id)) return this.read(id);
    const hint = didYouMean(id, ids) || (ids.length > 0 ? ` The reviews are: ${ids.join(', ')}.` : '');
    throw new WorkbenchError('not-found', `There is no review "${id}".${hint}`);
  }

  async active(): Promise<Review | undefined> {
    const id = await this.runFiles.activeId();
    return id ? this.read(id) : this.activeHere();
  }

  /** Of this checkout's own reviews, the one that was chosen here, else the registry's, else the only one. */
  async activeHere(): Promise<Review | undefined> {
    const reviews = (await this.all()).filter(({ run }) => !run);
    if (reviews.length === 0) return undefined;
    const chosenId = await this.ctx.files.readIfExists(ACTIVE).catch(() => undefined);
    const { registry } = await this.readRegistry();
    const chosen = reviews.find(({ id }) => id === chosenId);
    if (chosen) return chosen;
    const named =
      registry?.activeReviewId &&
      reviews.find(review => entryOf(registry, review)?.id === registry.activeReviewId);
    return named || (reviews.length === 1 ? reviews[0] : undefined);
  }

  /** A broken registry names no review, and stays among the project's problems until it is fixed. */
  async readRegistry(): Promise<{ registry?: Registry; problems: Problem[] }> {
    const result = await this.ctx.files
      .readIfExists(REGISTRY)
      .then(text => ({ registry: parseRegistry(text), problems: [] }))
      .catch(error => ({ problems: [problemFrom(error, REGISTRY)] }));
    this.ctx.problems.set('registry', result.problems);
    return result;
  }

  /** `change` edits the file in place. It runs again if another program writes meanwhile. */
  async update<T>(id: string, change: (file: ReviewFile) => T | Promise<T>): Promise<T> {
    const { run } = await this.get(id);
    if (run) return this.runFiles.update(run, change);
    const path = pathOf(id);
    let result!: T;
    await this.ctx.files.update(path, async text => {
      const file = parseReview(text, path);
      if (Number(file.version) !== 2) {
        const reason = `This is version ${file.version}, and only version 2 can be changed. Version 1 belongs in .vscode/local-reviews/, for "review import".`;
        throw new WorkbenchError('bad-review', reason, { path });
      }
      result = await change(file);
      return formatJson(file, text);
    });
    return result;
  }

  /** There is one review for a pair of branches. If it exists already, that one is returned. */
  add(file: ReviewFile): Promise<Review> {
    return this.ctx.files.withLock('reviews', async () => {
      // The listing may not have seen what another process added while this one waited.
      const folders = (await this.ctx.files.children(STORE)).map(({ name }) => name);
      const faults = new Map<string, unknown>();
      for (const id of new Set([...(await this.ids()), ...folders])) {
        const review = await this.read(id).catch(error => void faults.set(id, error));
        if (review?.file.sourceBranch === file.sourceBranch && review.file.targetBranch === file.targetBranch)
          return review;
      }
      const id = folderFor(file, folders);
      // A broken file under this pair's name is most likely its review, whose threads a second one would hide.
      for (const fault of [faults.get(folderFor(file, [])), faults.get(id)])
        if (fault && codeOf(fault) !== 'not-found') throw fault;
      await this.ctx.files.create(pathOf(id), formatJson(file));
      return this.read(id);
    });
  }

  async activate(review: Review): Promise<void> {
    if (!review.run)
      await this.ctx.files.edit([
        { path: `${PERSONAL}/.gitignore`, change: text => text ?? '*\n' },
        { path: ACTIVE, change: () => review.id },
      ]);
    await this.runFiles.activate(review.run?.id);
    this.activated$.next();
  }

  async remove(review: Review): Promise<void> {
    if (review.run)
      throw new WorkbenchError(
        'wrong-status',
        `This review belongs to ${review.id}. Merge or discard that run.`,
      );
    await this.unregister(review);
    await this.ctx.files.remove(pathOf(review.id));
    await rmdir(await this.ctx.files.absolute(`${STORE}/${review.id}`)).catch(() => undefined);
    this.known.delete(review.id);
  }

  private async unregister(review: Review): Promise<void> {
    const rewrite = (text: string | undefined): string | undefined => {
      const registry = parseRegistry(text);
      const entry = entryOf(registry, review);
      if (!entry) return text;
      registry.reviews = registry.reviews.filter(other => other !== entry);
      if (registry.activeReviewId === entry.id) delete registry.activeReviewId;
      return formatJson(registry, text);
    };
    await this.ctx.files.edit([{ path: REGISTRY, change: rewrite }]);
  }

  private async read(id: string): Promise<Review> {
    const last = this.known.get(id);
    const run = this.runFiles.runOf(id);
    try {
      const text = await (run ? this.runFiles.read(run) : this.ctx.files.read(pathOf(id)));
      if (last?.text === text) return run ? { ...last.review, run } : last.review;
      const review = { id, run, file: parseReview(text, run ? this.runFiles.fileOf(run) : pathOf(id)) };
      this.known.set(id, { text, review });
      return review;
    } catch (error) {
      if (last && !(error instanceof WorkbenchError && error.code === 'not-found'))
        return { ...last.review, error };
      throw error;
    }
  }
}
