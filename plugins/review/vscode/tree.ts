import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { auditTime, merge, switchMap } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, messageOf, spoken, type PathFacts, type PluginContext } from '../../../src/api';
import type { ChangedFile } from '../../git/contract';
import { RunRecords, describeEffort, progressOf, type TaskProgress } from '../../run-records/contract';
import type { AskService } from '../asking';
import type { Comparison } from '../comparison';
import { isFolded } from '../contract';
import { describePlace, labelOf } from '../describe';
import { numberOf, present, titleOf, type Thread } from '../format';
import type { Reviews } from '../reviews';
import type { Review } from '../store';
import { describeEvidence } from './evidence';
import type { Session } from './session';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
const REFRESH_MS = 20;
/** Placing a thread reads its file, so a longer list waits until it is unfolded. */
const MAX_UNFOLDED_THREADS = 200;

/** `review`, `thread`, `path`, `branch` and `run` are what its commands read. */
export interface Row extends vscode.TreeItem {
  review: string;
  thread?: string;
  path?: string;
  branch?: string;
  run?: string;
  children?(): Row[] | Promise<Row[]>;
}

const icon = (id: string, color?: string): vscode.ThemeIcon =>
  new vscode.ThemeIcon(id, color ? new vscode.ThemeColor(color) : undefined);
const commandOf = (name: string, argument: object): vscode.Command => ({
  title: 'Open',
  command: `vectorWorkbench.review.${name}`,
  arguments: [argument],
});

function noteRow({ id }: Review, error: unknown): Row {
  return {
    review: id,
    label: messageOf(error),
    tooltip: messageOf(error),
    iconPath: icon('warning', 'list.warningForeground'),
  };
}

async function fileRow(review: Review, comparison: Comparison, change: ChangedFile): Promise<Row> {
  const { path, oldPath, status, isBinary } = change;
  const evidence = describeEvidence(path);
  const facts = [
    oldPath ? `renamed from ${oldPath}` : status,
    isBinary && 'binary',
    evidence?.detail ?? posix.dirname(path).replace(/^\.$/, ''),
  ];
  return {
    id: `${review.id} file ${path}`,
    review: review.id,
    path,
    label: evidence?.label ?? posix.basename(path),
    description: facts.filter(Boolean).join(' · '),
    tooltip: path,
    iconPath: icon(
      `diff-${status === 'deleted' ? 'removed' : status}`,
      `gitDecoration.${status}ResourceForeground`,
    ),
    checkboxState: {
      state: (await comparison.isTicked(review.file, change)) ? Checked : Unchecked,
      tooltip: 'Reviewed',
    },
    command: commandOf('openFile', { review: review.id, path }),
  };
}

async function threadRow(
  review: Review,
  comparison: Comparison,
  thread: Thread,
  asking: AskService,
): Promise<Row> {
  const ref = { review: review.id, thread: thread.id };
  const isResolved = thread.state === 'resolved';
  const asked = asking.stateOf(review.id, thread);
  const command = commandOf('reveal', ref);
  const state = asked && (asked.failure ? 'the agent failed' : `waiting for ${asked.agent}`);
  return {
    ...ref,
    command,
    id: `${review.id} thread ${thread.id}`,
    label: `${numberOf(thread)} ${titleOf(thread)}`,
    description: [
      state,
      describePlace(thread, await comparison.place(thread)),
      ...thread.tags.map(tag => `/${tag}`),
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: asked?.failure ?? titleOf(thread),
    iconPath: asked
      ? icon(asked.failure ? 'error' : 'loading~spin')
      : icon(isResolved ? 'pass' : 'comment-discussion'),
    contextValue: `thread ${isResolved ? 'resolved' : 'unresolved'}`,
    collapsibleState: Collapsed,
    children: () =>
      thread.comments.map(present).map(({ name, body, isAgent }) => ({
        ...ref,
        command,
        label: name,
        description: body.trim().split('\n')[0],
        tooltip: body,
        iconPath: icon(isAgent ? 'hubot' : 'account'),
      })),
  };
}

async function partsOf(
  review: Review,
  comparison: Comparison,
  asking: AskService,
  paths: PathFacts,
  tasks: readonly TaskProgress[],
): Promise<Row[]> {
  const { threads } = review.file;
  const group = (name: string, description: string, children: Row['children']): Row => {
    return {
      id: `${review.id} ${name}`,
      review: review.id,
      label: name,
      description,
      collapsibleState: Expanded,
      children,
    };
  };
  async function fileGroup(name: string, changes: readonly ChangedFile[]): Promise<Row> {
    const rows = await Promise.all(changes.map(change => fileRow(review, comparison, change)));
    const ticked = rows.filter(
      ({ checkboxState }) => typeof checkboxState === 'object' && checkboxState.state === Checked,
    );
    return group(name, `${ticked.length} of ${rows.length} reviewed`, () => rows);
  }
  /** A file that several tasks changed is listed under each. */
  async function taskGroups(changes: readonly ChangedFile[]): Promise<Row[]> {
    const groups: Row[] = [];
    const others = new Set(changes);
    for (const task of tasks.filter(({ status }) => status === 'merged')) {
      const own = changes.filter(({ path }) => task.files.includes(path));
      for (const change of own) others.delete(change);
      const rows = await Promise.all(own.map(change => fileRow(review, comparison, change)));
      const children = (): Row[] => rows.map(row => ({ ...row, id: `${row.id} ${task.id}` }));
      const effort = describeEffort(task);
      groups.push({
        ...group(task.id, effort, children),
        label: task.title,
        tooltip: `${task.item}\n${effort}`,
      });
    }
    return others.size > 0 ? [...groups, await fileGroup('Other changes', [...others])] : groups;
  }
  const files = await comparison.changes().then(
    async changes => {
      const isRecord = ({ path }: ChangedFile): boolean =>
        review.run ? isFolded(paths, path) : describeEvidence(path) !== undefined;
      const code = changes.filter(change => !isRecord(change));
      const work = tasks.length > 0 ? await taskGroups(code) : [await fileGroup('Changed files', code)];
      const records = changes.filter(isRecord);
      if (records.length === 0) return work;
      if (review.run)
        return [...work, { ...(await fileGroup('Records', records)), collapsibleState: Collapsed }];
      const tooltip = 'Changed records of checks, gates and confirmations, in .vector/evidence';
      return [...work, { ...(await fileGroup('Evidence', records)), tooltip, collapsibleState: Collapsed }];
    },
    error => [noteRow(review, error)],
  );
  const open = threads.filter(({ state }) => state !== 'resolved');
  const openFirst = [...open, ...threads.filter(({ state }) => state === 'resolved')];
  const threadRows = (): Promise<Row[]> =>
    Promise.all(openFirst.map(thread => threadRow(review, comparison, thread, asking)));
  return [
    ...(review.error ? [noteRow(review, review.error)] : []),
    ...files,
    {
      ...group('Threads', `${open.length} of ${threads.length} open`, threadRows),
      collapsibleState: threads.length > MAX_UNFOLDED_THREADS ? Collapsed : Expanded,
    },
  ];
}

export function showTree(ctx: PluginContext, session: Session, reviews: Reviews, asking: AskService): void {
  const changed = ctx.own(new vscode.EventEmitter<void>());

  function reviewRow(review: Review): Row {
    const { active } = session.snapshot$.value;
    const isActive = active?.review.id === review.id;
    const asked = asking.stateOf(review.id);
    return {
      id: `${review.id} ${isActive}`,
      review: review.id,
      branch: review.file.sourceBranch,
      label: labelOf(review),
      description: asked ? (asked.failure ?? `waiting for ${asked.agent}`) : isActive ? 'active' : undefined,
      iconPath: icon('git-pull-request', isActive ? 'textLink.foreground' : undefined),
      run: review.run?.id,
      contextValue: `${review.run ? 'of-a-run' : 'review vector-branch'} ${isActive ? 'active' : 'inactive'}`,
      collapsibleState: isActive ? Expanded : Collapsed,
      children: async () =>
        partsOf(
          review,
          isActive ? active.comparison : await reviews.compare(review),
          asking,
          await ctx.catalog.paths(),
          review.run ? progressOf(ctx.useOptional(RunRecords) as RunRecords, review.run) : [],
        ),
    };
  }

  const roots = (): Row[] => session.snapshot$.value.all.map(reviewRow);
  /** The rows whose children the editor has asked for. */
  const opened = new Set<string | undefined>();
  let drawn: string | undefined;

  /** Undefined where it is not worth working out, or cannot be. */
  async function fingerprint(): Promise<string | undefined> {
    if (!view.visible) return undefined;
    const hash = createHash('sha256');
    async function add(rows: Row[]): Promise<void> {
      for (const row of rows) {
        hash.update(JSON.stringify(row));
        if (row.children && (row.collapsibleState === Expanded || opened.has(row.id)))
          await add(await row.children());
      }
    }
    return add(roots()).then(
      () => hash.digest('hex'),
      () => undefined,
    );
  }

  /** The editor drops a click or a tick that comes during a refresh, so there is one only if a row has changed. */
  function refresh(content: string | undefined): void {
    if (content === undefined || content !== drawn) changed.fire();
    drawn = content;
  }

  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changed.event,
    getTreeItem: row => spoken({ collapsibleState: None, ...row }),
    getChildren(row) {
      if (row) opened.add(row.id);
      return row ? row.children?.() : roots();
    },
  };
  const view = ctx.own(
    vscode.window.createTreeView('vectorWorkbench.reviews', {
      treeDataProvider,
      manageCheckboxStateManually: true,
    }),
  );
  ctx.own(
    merge(session.snapshot$, asking.changed$)
      .pipe(auditTime(REFRESH_MS), switchMap(fingerprint))
      .subscribe(refresh),
  );
  ctx.own(
    view.onDidChangeCheckboxState(({ items }) => {
      // The editor has changed the box by itself.
      drawn = undefined;
      for (const [{ review, path = '' }, state] of items) {
        reviews.tick(review, path, state === Checked).catch(error => {
          refresh(undefined);
          ctx.use(Editor).showError(error);
        });
      }
    }),
  );
}
