import * as vscode from 'vscode';
import { Editor, WorkbenchError, answered, inertMessage, type PluginContext } from '../../../src/api';
import { AgentLauncher } from '../../agent-launcher/contract';
import { OpenReview } from '../../review/contract';
import { RunRecords, describeRun, type Run, type RunRecord } from '../../run-records/contract';
import { openTasksBelow } from '../work/plan';
import { CHOICES, type Choice } from './choices';
import type { RunPages } from './pages';

/** A row, a notice or a page hands this to a command. `askedAt` says which question an answer is for. */
interface Target {
  run?: string;
  askedAt?: string;
}

export function registerCommands(ctx: PluginContext<unknown>, pages: RunPages): void {
  const [editor, records, launcher] = [ctx.use(Editor), ctx.use(RunRecords), ctx.use(AgentLauncher)];
  const { ui, catalog } = ctx;

  async function pickRun(isOffered: (run: RunRecord) => boolean): Promise<RunRecord> {
    const runs = records.list().filter(isOffered).reverse();
    if (runs.length === 0)
      throw new WorkbenchError('not-found', 'There is no run for which this can be done now.');
    const choices = runs.map(run => ({
      label: run.title,
      description: run.question?.command ?? run.question?.title ?? describeRun(run),
      value: run,
    }));
    return answered(await ui.pick('Which run?', choices));
  }

  function onRun(name: Choice | 'open', act: (run: RunRecord, target: Target) => unknown): void {
    const handle = async (target?: Target): Promise<unknown> => {
      const run = target?.run
        ? records.get(target.run)
        : await pickRun(name === 'open' ? () => true : CHOICES[name]);
      return act(run, target?.run ? target : { askedAt: run.updatedAt });
    };
    ctx.own(editor.command(`runs.${name}`, handle));
  }

  async function pickTask(): Promise<string | undefined> {
    const [graph, holderOf] = [await catalog.graph(), records.holderFinder()];
    const ready = (await catalog.list()).filter(item => graph.isReady(item) && !holderOf(item.key));
    const page = editor.activePage();
    const tasks = ready
      .sort((a, b) => Number(b.path === page) - Number(a.path === page))
      .map(({ title, id, key }) => ({ label: title, description: id, value: key }));
    const own = { label: 'Describe the work…', value: '' };
    return (tasks.length > 0 && answered(await ui.pick('Run in Worktree', [...tasks, own]))) || undefined;
  }

  /** A task's row hands over its path. */
  async function start(row?: unknown): Promise<void> {
    const item = typeof row === 'string' ? row : await pickTask();

    const message = item ? undefined : answered(await ui.input('What should the agent do?'));
    const installed = (await launcher.agents()).filter(agent => agent.installed).map(({ name }) => name);
    const options = {
      title: 'Choose an agent, or several to race them',
      canPickMany: true,
      ignoreFocusOut: true,
    } as const;
    const agent =
      installed.length > 1 ? answered(await vscode.window.showQuickPick(installed, options)) : undefined;
    const [first] = await editor.runAction<Run[]>('run.start', { item, message, agent });
    if (first) pages.open(first.id);
  }

  async function pickScope(): Promise<string | undefined> {
    const [graph, page] = [await catalog.graph(), editor.activePage()];
    const scopes = (await catalog.list())
      .filter(item => !item.endLine && openTasksBelow(graph, item).length > 0)
      .sort((a, b) => Number(b.path === page) - Number(a.path === page))
      .map(({ title, id, key }) => ({ label: title, description: id, value: key }));
    const all = { label: 'All ready tasks', value: '' };
    return (scopes.length > 0 && answered(await ui.pick('Work on', [...scopes, all]))) || undefined;
  }

  /** A task's row hands over its path, and the board's title bar its own address. */
  async function work(from?: unknown): Promise<void> {
    const id = typeof from === 'string' ? from : from === undefined ? await pickScope() : undefined;
    pages.open((await editor.runAction<{ run: string }>('work', { id })).run);
  }

  function openTerminal({ id, title, folder, port, launch }: RunRecord): void {
    if (launch && launcher.running().some(run => run.id === launch)) return launcher.reveal(launch);
    const name = `${id}: ${title}`.replace(/\p{Cc}/gu, ' ');
    vscode.window
      .createTerminal({ name, cwd: folder, env: port ? { VECTOR_PORT: String(port) } : {} })
      .show();
  }

  /** Unsaved edits would be missing from the merge, and have no file to go to afterwards. */
  async function saveEditsIn({ worktree }: RunRecord): Promise<void> {
    const top = worktree && vscode.Uri.file(worktree).path;
    const unsaved = vscode.workspace.textDocuments.filter(
      ({ isDirty, uri }) => isDirty && top && uri.path.startsWith(`${top}/`),
    );
    if (unsaved.length === 0) return;
    if (
      !(await ui.confirm({
        message: 'You have unsaved edits in the files of this run.',
        accept: 'Save Them',
      }))
    )
      throw new WorkbenchError('cancelled', 'Cancelled.');
    await Promise.all(unsaved.map(document => document.save()));
  }

  async function closeTabsOf({ worktree }: RunRecord): Promise<void> {
    const top = worktree && `${vscode.Uri.file(worktree).path}/`;
    const uriOf = ({ input }: vscode.Tab): vscode.Uri | undefined =>
      input instanceof vscode.TabInputTextDiff
        ? input.modified
        : input instanceof vscode.TabInputText
          ? input.uri
          : undefined;
    const tabs = vscode.window.tabGroups.all.flatMap(group => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(tab => top && !tab.isDirty && uriOf(tab)?.path.startsWith(top)),
    );
  }

  async function decide(run: RunRecord, action: 'run.merge' | 'run.discard'): Promise<Run> {
    await saveEditsIn(run);
    const decided = await editor.runAction<Run>(action, { id: run.id });
    if (decided.worktree) ui.notify('warning', decided.reason ?? `${decided.worktree} is kept.`);
    else await closeTabsOf(run);
    return decided;
  }

  ctx.own(editor.command('runs.start', start));
  ctx.own(editor.command('runs.work', work));
  onRun('open', ({ id }) => pages.open(id));
  for (const decision of ['allow', 'deny'] as const)
    onRun(decision, ({ id }, { askedAt }) => {
      if (askedAt !== records.get(id).updatedAt)
        throw new WorkbenchError('wrong-status', 'That question is no longer open.');
      return editor.runAction('run.answer', { id, decision });
    });
  onRun('resume', ({ id }) => editor.runAction('run.send', { id }));
  onRun('feedback', run => saveEditsIn(run).then(() => editor.runAction('run.send', { id: run.id })));
  onRun('message', async ({ id, agent }) =>
    editor.runAction('run.send', { id, text: answered(await ui.input(`Message to ${agent}`)) }),
  );
  onRun('stop', ({ id }) => editor.runAction('run.stop', { id }));
  onRun('terminal', openTerminal);
  onRun('review', ({ id }) => {
    const open = ctx.useOptional(OpenReview);
    if (open) return open(id);
    throw new WorkbenchError('plugin-off', 'Reviewing a run needs the plugin "review", which is off.');
  });
  onRun('merge', async run => {
    const { title, base } = await decide(run, 'run.merge');
    ui.notify('info', `Merged "${title}" into ${base}.`);
  });
  onRun('discard', async run => {
    const { id, title } = await decide(run, 'run.discard');
    const undo = async (choice?: string): Promise<unknown> =>
      choice && editor.runAction('run.restore', { id }).catch(editor.showError);
    void vscode.window
      .showInformationMessage(
        inertMessage(`Discarded "${title}". It can be restored for 30 days.`),
        'Restore',
      )
      .then(undo);
  });
  onRun('restore', ({ id }) => editor.runAction('run.restore', { id }));
}
