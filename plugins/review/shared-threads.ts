// Threads that are kept outside this checkout, as items: those of runs, and those that another worktree holds.
// A gate must see them, wherever its task is completed.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { NEVER, filter, merge, type Observable } from 'rxjs';
import { decodeText, messageOf, touches, type ItemDraft, type PluginContext } from '../../src/api';
import { isOpen } from '../run-records/contract';
import { STORE, THREAD_KIND } from './contract';
import type { RunFiles } from './run-files';
import { pathOf } from './store';

type Draft = ItemDraft & { path?: string };

export function addSharedThreads(ctx: PluginContext, runFiles: RunFiles): void {
  const { project, catalog, log } = ctx;

  async function threadsIn(id: string, read: () => string | Promise<string>): Promise<Draft[]> {
    try {
      return (await catalog.parse(pathOf(id), await read())).map(item => ({ ...item, path: '' }));
    } catch (error) {
      log.info(`The review ${id} is left out: ${messageOf(error)}`);
      return [];
    }
  }

  async function ofRuns(): Promise<Draft[]> {
    const runs = runFiles.openRuns();
    const own = runs.find(({ folder }) => folder === project.root);
    const drafts: Draft[] = [];
    // What is wrong with a rival's work says nothing about this one.
    for (const run of runs.filter(
      run => run.reviewedAt && (!own?.race || run === own || run.race !== own.race),
    )) {
      const about = run.subject ? [{ target: run.subject, line: 1, tentative: true }] : [];
      for (const draft of await threadsIn(run.id, () => runFiles.read(run)))
        drafts.push({ ...draft, links: [...(draft.links ?? []), ...about] });
    }
    // A thread keeps the path that it was written on.
    const written = drafts.flatMap(({ files = [] }) => files);
    const places = written.length > 0 ? await runFiles.links.placesOf(written) : undefined;
    return drafts.map(draft => ({ ...draft, files: draft.files?.map(file => places?.get(file) ?? file) }));
  }

  function threadsAt(root: string): Promise<Draft[][]> {
    const ids = existsSync(join(root, STORE)) ? readdirSync(join(root, STORE)) : [];
    const stored = ids.filter(id => existsSync(join(root, pathOf(id))));
    return Promise.all(
      stored.map(id => threadsIn(id, () => decodeText(readFileSync(join(root, pathOf(id)))))),
    );
  }

  /** A run's worktree has only old copies of reviews. Of a thread that this checkout has too, its own copy counts. */
  async function ofOtherWorktrees(): Promise<Draft[]> {
    const others = (project.repository()?.roots().slice(1) ?? []).filter(root =>
      existsSync(join(root, STORE)),
    );
    if (others.length === 0) return [];
    const ofARun = new Set(runFiles.records?.list().flatMap(run => (run.base ? [run.folder] : [])));
    const theirs = (await Promise.all(others.filter(root => !ofARun.has(root)).map(threadsAt))).flat(2);
    const seen = new Set(theirs.length > 0 ? (await threadsAt(project.root)).flat().map(({ id }) => id) : []);
    return theirs.filter(({ id, status }) => status !== 'resolved' && !seen.has(id) && seen.add(id));
  }

  const changed$: Observable<unknown> = merge(
    runFiles.records?.changesIn(runs => runs.filter(isOpen).flatMap(run => run.reviewedAt ?? [])) ?? NEVER,
    runFiles.links.changed$,
    ctx.events.files$.pipe(filter(change => touches(change, STORE))),
  );
  ctx.catalog.addSource({
    kind: THREAD_KIND,
    list: async () => [...(await ofRuns()), ...(await ofOtherWorktrees())],
    // A server lives long and has no watcher, so it reads them for each call.
    changed$: project.host === 'mcp' ? undefined : changed$,
  });
}
