import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import type { LogEvent } from '../../workflows/contract';

/** The output channel. Tasks run side by side, so each line says whose it is. */
export class RunLog implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel('Vector Workflows', 'log');
  /** Who wrote the last line, if that has not ended yet. */
  private open: string | undefined;

  write({ runId, taskId, source, text }: LogEvent): void {
    const writer = `${runId} ${taskId} ${source}`;
    const prefix = (taskId === undefined ? '' : `[${taskId}] `) + (source === 'runner' ? '' : '│ ');
    const plain = stripVTControlCharacters(source === 'runner' ? `${text.trimEnd()}\n` : text);
    if (!plain) return;
    const start = this.open === writer ? '' : (this.open ? '\n' : '') + prefix;
    this.channel.append(start + plain.replace(/\n(?!$)/g, () => `\n${prefix}`));
    this.open = plain.endsWith('\n') ? undefined : writer;
  }

  show(): void {
    this.channel.show(true);
  }

  dispose(): void {
    this.channel.dispose();
  }
}
