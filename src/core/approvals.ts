import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inject, injectable } from './di';
import { WorkbenchError, decodeText, type Approvals } from '../api';
import { requireTrust } from './actions/consent';
import { digest } from './digest';
import { ioError } from './files/text-io';
import { HOST, type Host } from './host';

/** One small file per subject, so that hosts can grant at the same time without a lock. */
@injectable()
export class ApprovalStore implements Approvals {
  private onlyCommands: readonly string[] | undefined;

  constructor(@inject(HOST) private readonly host: Host) {}

  /** What is approved in one worktree is approved in all, or a guard would be missing from each new one. */
  async has(subject: string, content: string): Promise<boolean> {
    return this.anywhere(root => this.stored(subject, root) === this.record(subject, content, root));
  }

  /** Whether `subject` was ever approved, with any content. */
  async knows(subject: string): Promise<boolean> {
    return this.anywhere(root => this.stored(subject, root) !== undefined);
  }

  get folder(): string {
    return this.folderOf(this.host.project.root);
  }

  async grant(subject: string, content: string): Promise<void> {
    const { root } = this.host.project;
    const file = this.fileOf(subject, root);
    try {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, this.record(subject, content, root));
    } catch (error) {
      throw ioError(error, file);
    }
  }

  /** From now on, `allowRun` refuses every command but those with these digests. */
  limitRunsTo(digests: readonly string[]): void {
    this.onlyCommands = digests;
  }

  async allowRun(subject: string, command: string): Promise<void> {
    const { project, ui } = this.host;
    requireTrust(project);
    if (this.onlyCommands?.includes(digest(command)) === false)
      throw new WorkbenchError(
        'not-approved',
        `The command of ${subject} was not approved when this agent started, so a person must run it.`,
      );
    const key = `run ${subject}`;
    if (project.host !== 'editor' || (await this.has(key, command))) return;
    const isNew = !(await this.knows(key));
    const message = isNew ? `Run ${subject}?` : `The command of ${subject} has changed. Run it?`;
    const detail = `Its command is:\n\n${command}`;
    if (!(await ui.confirm({ message, detail, accept: 'Run' })))
      throw new WorkbenchError('cancelled', 'Cancelled.');
    await this.grant(key, command);
  }

  private anywhere(holds: (root: string) => boolean): boolean {
    const { project } = this.host;
    return holds(project.root) || (project.repository()?.roots().some(holds) ?? false);
  }

  private record(subject: string, content: string, root: string): string {
    return `${JSON.stringify({ project: root, subject, sha256: digest(content, 64) })}\n`;
  }

  private stored(subject: string, root: string): string | undefined {
    try {
      return decodeText(readFileSync(this.fileOf(subject, root)));
    } catch {
      return undefined;
    }
  }

  private folderOf(root: string): string {
    return join(this.host.project.userFolder, 'approvals', digest(root));
  }

  private fileOf(subject: string, root: string): string {
    return join(this.folderOf(root), `${digest(subject)}.json`);
  }
}
