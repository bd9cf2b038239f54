import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { WorkbenchError, codeOf, didYouMean, type Files } from '../../../src/api';
import { RunFolder, type RunRecord } from './folder';

export const RUNS_FOLDER = '.vector/runs';
const RUN_ID = /^run-[\w-]+$/;

export class RunStore {
  constructor(private readonly files: Files) {}

  /** An empty folder. It is no run to anybody else until it has a run.json. */
  async create(): Promise<RunFolder> {
    const ignore = `${RUNS_FOLDER}/.gitignore`;
    if (!(await this.files.kind(ignore)))
      await this.files.create(ignore, '*\n').catch(error => {
        if (codeOf(error) !== 'already-exists') throw error;
      });
    const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
    const id = `run-${time}-${randomBytes(3).toString('hex')}`;
    const real = await this.files.absolute(`${RUNS_FOLDER}/${id}`);
    mkdirSync(real);
    return new RunFolder(id, `${RUNS_FOLDER}/${id}`, real);
  }

  async open(id: string): Promise<RunFolder> {
    const path = `${RUNS_FOLDER}/${id}`;
    if (!RUN_ID.test(id) || (await this.files.kind(`${path}/run.json`)) !== 'file') {
      const hint = didYouMean(id, await this.ids()) || ' "vwb workflow runs" lists them.';
      throw new WorkbenchError('not-found', `There is no run "${id}".${hint}`);
    }
    const folder = new RunFolder(id, path, await this.files.absolute(path));
    folder.refuseLinks();
    return folder;
  }

  /** Newest first. A broken one is left out, and is among the {@link faults}. */
  async records(): Promise<RunRecord[]> {
    const real = await this.files.absolute(RUNS_FOLDER);
    return (await this.ids())
      .flatMap(id => {
        try {
          if (!lstatSync(join(real, id, 'run.json')).isFile()) return [];
          return new RunFolder(id, `${RUNS_FOLDER}/${id}`, join(real, id)).record();
        } catch {
          return [];
        }
      })
      .sort((a, b) => b.startedAt - a.startedAt);
  }

  /** Why each broken run cannot be read. A folder that has no run.json yet is no run. */
  async faults(): Promise<{ path: string; error: unknown }[]> {
    const faults = [];
    for (const id of await this.ids()) {
      try {
        (await this.open(id)).state();
      } catch (error) {
        const path = (error instanceof WorkbenchError && error.details.path) || `${RUNS_FOLDER}/${id}`;
        if (codeOf(error) !== 'not-found') faults.push({ path, error });
      }
    }
    return faults;
  }

  private async ids(): Promise<string[]> {
    return (await this.files.children(RUNS_FOLDER)).map(({ name }) => name).filter(name => RUN_ID.test(name));
  }
}
