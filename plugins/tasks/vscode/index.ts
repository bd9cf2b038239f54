import { distinctUntilChanged, map, startWith, switchMap, type Observable } from 'rxjs';
import * as vscode from 'vscode';
import { Editor, definePlugin } from '../../../src/api';
import { RunRecords } from '../../run-records/contract';
import { TaskDialogs } from '../dialogs';
import { describeFilter } from '../model/filter';
import { Service } from '../service';
import type { TaskSettings } from '../settings';
import { Board } from './board';
import { SEARCH_VIEW, SearchView } from './search-view';
import { registerTaskCommands } from './task-commands';
import { TaskTrees } from './trees';
import { registerViewCommands } from './view-commands';
import { ViewState } from './view-state';

export default definePlugin<TaskSettings>({
  activate(ctx) {
    const service = ctx.use(Service);
    const dialogs = new TaskDialogs(ctx, service);
    const state = new ViewState(ctx, service, ctx.useOptional(RunRecords));
    const trees = new TaskTrees(ctx, state, dialogs);
    const board = new Board(ctx, service, state, dialogs);
    const search = new SearchView(ctx, state);
    ctx.own(vscode.window.registerWebviewViewProvider(SEARCH_VIEW, search));
    ctx.own(ctx.use(Editor).command('tasks.openSearch', () => search.open()));
    ctx.own(ctx.use(Editor).command('tasks.closeSearch', () => search.close()));
    ctx.own(ctx.use(Editor).command('tasks.openBoard', () => board.open()));
    registerTaskCommands(ctx, { service, dialogs, trees, state });
    registerViewCommands(ctx, service, state);

    const publish = (key: string, value$: Observable<boolean>): void =>
      void ctx.own(
        value$
          .pipe(distinctUntilChanged())
          .subscribe(value =>
            vscode.commands.executeCommand('setContext', `vectorWorkbench.tasks.${key}`, value),
          ),
      );
    publish(
      'present',
      state.changed$.pipe(
        startWith(undefined),
        switchMap(() => service.folder.isSetUp()),
      ),
    );
    publish('elsewhere', state.changed$.pipe(map(() => state.others.length > 0)));
    publish('filtered', state.filter$.pipe(map(filter => describeFilter(filter) !== '')));
  },
});
