// The reviews of runs. They lie beside each run's record, so that they look the same from every worktree.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, decodeText, replaceFile, type PluginContext } from '../../src/api';
import { RunRecords, isOpen, type RunRecord } from '../run-records/contract';
import { formatJson, parseReview, type ReviewFile } from './format';
import { MovedLinks } from './moved-links';

async function readIfExists(file: string): Promise<string | undefined> {
  const bytes = await readFile(file).catch(error =>
    codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
  );
  return bytes && decodeText(bytes, file);
}

export class RunFiles {
  readonly records: RunRecords | undefined;
  readonly links: MovedLinks;

  constructor(private readonly ctx: PluginContext) {
    this.records = ctx.useOptional(RunRecords);
    this.links = new MovedLinks(ctx);
  }

  /** The run whose review has this id. */
  runOf(id: string): RunRecord | undefined {
    const run = this.records?.find(id);
    return run?.review ? run : undefined;
  }

  openRuns(): RunRecord[] {
    return this.records?.list().filter(run => run.review && isOpen(run)) ?? [];
  }

  fileOf({ id }: RunRecord): string {
    return join(this.records?.folderOf(id) ?? '', 'comments.json');
  }

  /** With its links as this checkout names their files, or as `worktree` does. */
  async read(run: RunRecord, worktree?: string): Promise<string> {
    return this.links.follow(await this.stored(run), worktree);
  }

  /** A review has no file before its first thread. */
  private async stored(run: RunRecord): Promise<string> {
    const empty = {
      version: 2,
      sourceBranch: run.branch,
      targetBranch: run.base,
      seqCounter: 0,
      threads: [],
    };
    return (await readIfExists(this.fileOf(run))) ?? formatJson(empty);
  }

  async update<T>(run: RunRecord, change: (file: ReviewFile) => T | Promise<T>): Promise<T> {
    const path = this.fileOf(run);
    const write = async (): Promise<T> => {
      const file = parseReview(await this.stored(run), path);
      const result = await change(file);
      replaceFile(path, formatJson(file));
      const openThreads = file.threads.filter(({ state }) => state !== 'resolved').length;
      await this.records?.update(run.id, { openThreads, reviewedAt: new Date().toISOString() });
      return result;
    };
    return this.ctx.files.withLock('review', write, { folder: this.records?.folderOf(run.id) });
  }

  /** The choice is kept outside the project, since looking at a run must not change the person's checkout. */
  async activeId(): Promise<string | undefined> {
    const id = await readIfExists(this.activeFile()).catch(() => undefined);
    const run = id ? this.runOf(id) : undefined;
    return run && isOpen(run) ? run.id : undefined;
  }

  async activate(id: string | undefined): Promise<void> {
    if (id !== (await this.activeId())) replaceFile(this.activeFile(), id ?? '');
  }

  private activeFile(): string {
    return join(this.ctx.project.cacheFolder, 'active-run-review');
  }
}
