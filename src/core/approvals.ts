import { readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inject, injectable } from './di';
import { WorkbenchError, type Approvals } from '../api';
import { requireTrust } from './actions/consent';
import { digest } from './digest';
import { ioError } from './files/text-io';
import { HOST, type Host } from './host';

/** One small file per subject, so that hosts can grant at the same time without a lock. */
@injectable()
export class ApprovalStore implements Approvals {
  constructor(@inject(HOST) private readonly host: Host) {}

  async has(subject: string, content: string): Promise<boolean> {
    return this.stored(subject) === this.record(subject, content);
  }

  /** Whether `subject` was ever approved, with any content. */
  async knows(subject: string): Promise<boolean> {
    return this.stored(subject) !== undefined;
  }

  get folder(): string {
    const { userFolder, root } = this.host.project;
    return join(userFolder, 'approvals', digest(root));
  }

  async grant(subject: string, content: string): Promise<void> {
    const file = this.fileOf(subject);
    try {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, this.record(subject, content));
    } catch (error) {
      throw ioError(error, file);
    }
  }

  async allowRun(subject: string, command: string): Promise<void> {
    const { project, ui } = this.host;
    requireTrust(project);
    const key = `run ${subject}`;
    if (project.host !== 'editor' || (await this.has(key, command))) return;
    const isNew = !(await this.knows(key));
    const message = isNew ? `Run ${subject}?` : `The command of ${subject} has changed. Run it?`;
    const detail = `This repository configures it as:\n\n${command}`;
    if (!(await ui.confirm({ message, detail, accept: 'Run' })))
      throw new WorkbenchError('cancelled', 'Cancelled.');
    await this.grant(key, command);
  }

  private record(subject: string, content: string): string {
    return `${JSON.stringify({ project: this.host.project.root, subject, sha256: digest(content, 64) })}\n`;
  }

  private stored(subject: string): string | undefined {
    try {
      return readFileSync(this.fileOf(subject), 'utf8');
    } catch {
      return undefined;
    }
  }

  private fileOf(subject: string): string {
    return join(this.folder, `${digest(subject)}.json`);
  }
}
