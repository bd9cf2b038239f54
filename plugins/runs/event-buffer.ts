import type { RunEvent } from '../run-records/contract';

const FLUSH_MS = 100;
/** Of one flush. An agent that prints faster loses the start of each burst, and costs no more memory. */
const MAX_TEXT = 64 * 1024;
const MAX_EVENTS = 200;

const clip = (text: string): string => (text.length > MAX_TEXT ? `…${text.slice(-MAX_TEXT)}` : text);

/** Joins the small pieces in which an agent speaks, and writes them a few times a second. */
export class EventBuffer {
  private events: RunEvent[] = [];
  private size = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly write: (events: RunEvent[]) => void) {}

  add(event: RunEvent): void {
    const last = this.events.at(-1);
    const isPiece = event.type === 'message' || event.type === 'output';
    const streamOf = (piece: RunEvent): string => (piece.type === 'output' ? piece.stream : piece.type);
    if (isPiece && last && 'text' in last && streamOf(last) === streamOf(event))
      last.text = event.text.length >= MAX_TEXT ? clip(event.text) : clip(last.text + event.text);
    else {
      this.events.push('text' in event ? { ...event, text: clip(event.text) } : event);
      this.size += 'text' in event ? event.text.length : 0;
    }
    if (this.events.length >= MAX_EVENTS || this.size > 4 * MAX_TEXT) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    if (this.events.length > 0) this.write(this.events);
    [this.events, this.size, this.timer] = [[], 0, undefined];
  }
}
