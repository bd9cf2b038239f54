// A run's events as its page shows them: pieces joined, each step once, and only the latest.
import type { PlanEntry, Usage } from '../agent-launcher/contract';
import type { LoggedEvent } from '../run-records/contract';

const MAX_ENTRIES = 300;
const MAX_ENTRY_LENGTH = 20_000;
const MAX_LENGTH = 300_000;

export type Entry = Exclude<LoggedEvent, { type: 'plan' | 'usage' }> & { number: number };

export class Transcript {
  readonly entries: Entry[] = [];
  plan: PlanEntry[] = [];
  /** Of the turn under way. */
  usage: Usage | undefined;
  turnStartedAt: string | undefined;
  isCut = false;
  private count = 0;

  add(events: readonly LoggedEvent[]): void {
    for (const event of events) this.addOne(event);
    let length = this.entries.reduce((sum, entry) => sum + ('text' in entry ? entry.text.length : 0), 0);
    while (this.entries.length > MAX_ENTRIES || length > MAX_LENGTH) {
      const first = this.entries.shift();
      length -= first && 'text' in first ? first.text.length : 0;
      this.isCut = true;
    }
  }

  private addOne(event: LoggedEvent): void {
    if (event.type === 'plan') return void (this.plan = event.entries);
    if (event.type === 'usage') return void (this.usage = event.usage);
    if (event.type === 'status' && (event.status === 'running' || event.status === 'waiting')) return;
    if (event.type === 'prompt') [this.usage, this.turnStartedAt] = [undefined, event.at];
    // Step ids start again with each turn.
    const earlier =
      event.type === 'step'
        ? this.entries.findLast(
            entry => entry.type === 'prompt' || (entry.type === 'step' && entry.id === event.id),
          )
        : undefined;
    const last = this.entries.at(-1);
    if (earlier?.type === 'step') Object.assign(earlier, event);
    else if ((event.type === 'message' || event.type === 'output') && last?.type === event.type)
      last.text += event.text;
    else this.entries.push({ ...event, number: this.count++ });
    const grown = this.entries.at(-1);
    if (grown && 'text' in grown && grown.type !== 'prompt' && grown.text.length > MAX_ENTRY_LENGTH)
      grown.text = `…${grown.text.slice(-MAX_ENTRY_LENGTH)}`;
  }
}
