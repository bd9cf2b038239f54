import { LRUCache } from 'lru-cache';
import { firstValueFrom, race, timer } from 'rxjs';
import { isOutage } from './client';

const MAX_ANSWERS = 50;
const FRESH_MS = 60_000;
/** With an older answer at hand, no view waits longer than this for a slow daemon. */
const TIMEOUT_MS = 1000;
/** Long enough for the views to fetch an answer that came late, without asking for it again. */
const LATE_FRESH_MS = 3000;

interface Answer {
  value: readonly object[];
  freshUntil: number;
  markedStale?: readonly object[];
}

/** The latest answers. One is reused only while a socket would tell of changes, or when the daemon does not answer. */
export class AnswerCache {
  isLive = false;
  isWatched = false;
  private readonly answers = new LRUCache<string, Answer>({ max: MAX_ANSWERS });
  private readonly underWay = new Map<string, Promise<Answer>>();

  /** `onLate` is called when an answer arrives after an older one was served in its place. */
  constructor(private readonly onLate: () => void) {}

  expire(): void {
    this.underWay.clear();
    for (const answer of this.answers.values()) answer.freshUntil = 0;
  }

  async get<T extends object>(key: string, ask: () => Promise<T[]>): Promise<readonly T[]> {
    const known = this.answers.get(key);
    if (known && Date.now() < known.freshUntil) return known.value as T[];
    const asking = this.underWay.get(key) ?? this.ask(key, ask);
    if (!known) return (await asking).value as T[];
    const tolerant = asking.catch(error => (isOutage(error) ? undefined : Promise.reject(error)));
    const answer = await (this.isWatched ? firstValueFrom(race(tolerant, timer(TIMEOUT_MS))) : tolerant);
    if (answer) return answer.value as T[];
    asking.then(
      late => {
        late.freshUntil = Math.max(late.freshUntil, Date.now() + LATE_FRESH_MS);
        this.onLate();
      },
      () => {},
    );
    return (known.markedStale ??= known.value.map(each => ({ ...each, stale: true }))) as T[];
  }

  private ask(key: string, ask: () => Promise<readonly object[]>): Promise<Answer> {
    const isCurrent = (): boolean => this.underWay.get(key) === asking;
    const asking: Promise<Answer> = ask()
      .then(value => {
        // An answer that a change has overtaken is not fresh, but in an outage it is better than none.
        const answer = { value, freshUntil: this.isLive && isCurrent() ? Date.now() + FRESH_MS : 0 };
        if (isCurrent() || !this.answers.has(key)) this.answers.set(key, answer);
        return answer;
      })
      .finally(() => isCurrent() && this.underWay.delete(key));
    this.underWay.set(key, asking);
    return asking;
  }
}
