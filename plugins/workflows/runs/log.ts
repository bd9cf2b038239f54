import type { LogEvent } from '../contract';
import type { RunFolder } from './folder';

const MAX_TASK_OUTPUT = 1024 * 1024;
const MAX_RUN_OUTPUT = 64 * MAX_TASK_OUTPUT;

/** Writes a run's log, each line under its time and task. Programs get a share of it, however much they print. */
export class RunLog {
  private readonly spent = new Map<string, number>();
  private total = 0;
  /** Who wrote last, if they stopped within a line. */
  private midLine: string | undefined;

  constructor(
    private readonly folder: RunFolder,
    private readonly emit: (event: LogEvent) => void,
  ) {}

  note(text: string, taskId?: string): void {
    this.write({ taskId, source: 'runner', text: `${text}\n` });
    this.emit({ type: 'log', runId: this.folder.id, taskId, source: 'runner', text });
  }

  summarise(text: string): void {
    this.write({ source: 'runner', text: `${text}\n` });
    this.emit({ type: 'log', runId: this.folder.id, source: 'runner', text, isSummary: true });
  }

  output(taskId: string, source: 'stdout' | 'stderr', all: string): void {
    const spent = this.spent.get(taskId) ?? 0;
    if (spent === Infinity) return;
    const text = all.slice(0, Math.max(0, Math.min(MAX_TASK_OUTPUT - spent, MAX_RUN_OUTPUT - this.total)));
    this.spent.set(taskId, text === all ? spent + text.length : Infinity);
    if (text) {
      this.write({ taskId, source, text });
      this.emit({ type: 'log', runId: this.folder.id, taskId, source, text });
    }
    if (text !== all) this.note('Further output is left out of the log.', taskId);
  }

  private write({ taskId, source, text }: Pick<LogEvent, 'taskId' | 'source' | 'text'>): void {
    const speaker = `${source} ${taskId}`;
    const name = taskId === undefined ? '' : `[${taskId.slice(0, 48)}] `;
    const prefix = `${new Date().toISOString().slice(11, 19)} ${name}${source === 'runner' ? '' : '| '}`;
    const start = this.midLine === speaker ? '' : this.midLine ? `\n${prefix}` : prefix;
    const lines = start + text.replace(/\n(?!$)/g, () => `\n${prefix}`);
    this.midLine = text.endsWith('\n') ? undefined : speaker;
    this.total += lines.length;
    try {
      this.folder.append('log.txt', lines);
    } catch {
      // This runs inside stream handlers. The journal's next write meets the same fault, and ends the run with it.
    }
  }
}
