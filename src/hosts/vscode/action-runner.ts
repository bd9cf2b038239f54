import { Subject, firstValueFrom, race, timer } from 'rxjs';
import * as vscode from 'vscode';
import { inertMessage, type ActionCall, type Surface } from '../../api';
import type { Workbench } from '../../core/workbench';
import { PLAIN_STYLE } from '../text-style';
import { askInput } from './ask-input';

const PROGRESS_DELAY_MS = 400;
const LONGEST_TOAST = 200;

/** Work that reports progress and is not over at once gets a notification with a Cancel button. */
export async function withProgress<T>(
  title: string,
  surface: Surface,
  work: (call: ActionCall) => Promise<T>,
): Promise<T> {
  const cancelled = new AbortController();
  const reports$ = new Subject<string>();
  let latest: string | undefined;
  const progress = (message: string, fraction?: number): void => {
    latest = inertMessage(message) + (fraction === undefined ? '' : ` ${Math.round(fraction * 100)}%`);
    reports$.next(latest);
  };
  const result = work({ surface, signal: cancelled.signal, progress });
  const settled = result.then(
    () => true,
    () => true,
  );
  const show = async (): Promise<void> => {
    if ((await firstValueFrom(race(settled, timer(PROGRESS_DELAY_MS)))) === true) return;
    if (latest === undefined && (await firstValueFrom(race(settled, reports$))) === true) return;
    const options = {
      title: inertMessage(title),
      location: vscode.ProgressLocation.Notification,
      cancellable: true,
    };
    await vscode.window.withProgress(options, (reporter, token) => {
      token.onCancellationRequested(() => cancelled.abort());
      reporter.report({ message: latest });
      reports$.subscribe(message => reporter.report({ message }));
      return settled;
    });
  };
  void show();
  return result;
}

export class ActionRunner {
  constructor(private readonly workbench: Workbench) {}

  async run<Result>(id: string, given: Record<string, unknown> = {}): Promise<Result> {
    const { actions, host } = this.workbench;
    const action = actions.describe(id);
    const input = await askInput(host.ui, action, given, false);
    return withProgress(action.title, 'editor', call => actions.run<Result>(id, input, call));
  }

  /** Shows the result as the command line would: short in a notification, long in an editor. */
  async runAndReport(
    id: string,
    given: Record<string, unknown> = {},
    offerOptional = false,
  ): Promise<unknown> {
    const { actions, host } = this.workbench;
    const action = actions.describe(id, 'editor');
    const input = await askInput(host.ui, action, given, offerOptional);
    const result = await this.run(id, input);
    const formatted = actions.handlerOf(id)?.format?.(result, PLAIN_STYLE, input);
    const text =
      formatted ?? (typeof result === 'string' ? result : (JSON.stringify(result, undefined, 2) ?? ''));
    const isJson = formatted === undefined && typeof result !== 'string';
    if (text.length > LONGEST_TOAST || text.includes('\n'))
      await host.ui.showText(`${action.title}.${isJson ? 'json' : 'txt'}`, text);
    else if (text !== '') host.ui.notify('info', text);
    return result;
  }

  async pickAndRun(): Promise<void> {
    const { actions, host } = this.workbench;
    const choices = actions
      .list('editor')
      .map(({ id, title }) => ({ label: title, description: id, value: id }));
    const id = await host.ui.pick('Run Action', choices);
    if (id !== undefined) await this.runAndReport(id, {}, true);
  }
}
