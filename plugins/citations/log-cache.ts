import type { Cache, CacheFile } from '../../src/api';
import type { GitService } from '../git/contract';
import { LOG_ARGUMENTS, MAX_COMMITS, parseLog, type LoggedCommit } from './git-log';

/** What a commit did never changes, so git is asked only about those that are new since the last time. */
export class LogCache {
  private readonly file: CacheFile<string>;

  constructor(
    private readonly git: GitService,
    cache: Cache,
  ) {
    this.file = cache.file('history', LOG_ARGUMENTS.join());
  }

  /** Not for a shallow clone, whose oldest commits change as it is deepened. */
  async logOf(head: string): Promise<LoggedCommit[]> {
    const [kept = ''] = await this.file.read();
    const keptHead = kept.slice(0, Math.max(0, kept.indexOf(' ')));
    if (keptHead === head) return parseLog(kept);
    const added = keptHead && (await this.ask(head, `^${keptHead}`).catch(() => ''));
    const continues = (await parseLog(added)).some(({ parents }) => parents.includes(keptHead));
    const output = continues ? `${added}\0${kept}` : await this.ask(head);
    const log = await parseLog(output);
    // Left out once it is too long, so that it starts afresh.
    await this.file.write(log.length > 2 * MAX_COMMITS ? [] : [output]);
    return log;
  }

  async ask(...revisions: string[]): Promise<string> {
    return String(await this.git.run([...LOG_ARGUMENTS, ...revisions, '--']));
  }
}
