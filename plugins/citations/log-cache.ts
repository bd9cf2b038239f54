import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { GitService } from '../git/contract';
import { LOG_ARGUMENTS, MAX_COMMITS, parseLog, type LoggedCommit } from './git-log';

const sealOf = (output: string): string =>
  createHash('sha256').update(LOG_ARGUMENTS.join()).update(output).digest('hex');

/** What a commit did never changes, so git is asked only about those that are new since the last time. */
export class LogCache {
  constructor(
    private readonly git: GitService,
    private readonly file: string,
  ) {}

  /** Not for a shallow clone, whose oldest commits change as it is deepened. */
  async logOf(head: string): Promise<LoggedCommit[]> {
    const kept = await this.read();
    const keptHead = kept.slice(0, Math.max(0, kept.indexOf(' ')));
    if (keptHead === head) return parseLog(kept);
    const added = keptHead && (await this.ask(head, `^${keptHead}`).catch(() => ''));
    const continues = (await parseLog(added)).some(({ parents }) => parents.includes(keptHead));
    const output = continues ? `${added}\0${kept}` : await this.ask(head);
    const log = await parseLog(output);
    // Left out once it is too long, so that it starts afresh.
    await this.write(log.length > 2 * MAX_COMMITS ? '' : output);
    return log;
  }

  async ask(...revisions: string[]): Promise<string> {
    return String(await this.git.run([...LOG_ARGUMENTS, ...revisions, '--']));
  }

  private async read(): Promise<string> {
    const text = await readFile(this.file, 'utf8').catch(() => '');
    const output = text.slice(text.indexOf('\n') + 1);
    return text.startsWith(`${sealOf(output)}\n`) ? output : '';
  }

  private async write(output: string): Promise<void> {
    const draft = `${this.file}.${randomUUID()}`;
    try {
      await mkdir(dirname(draft), { recursive: true });
      await writeFile(draft, `${sealOf(output)}\n${output}`);
      await rename(draft, this.file);
    } catch {
      // A cache that cannot be written only costs time.
      await rm(draft, { force: true }).catch(() => {});
    }
  }
}
