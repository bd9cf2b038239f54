import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep, win32 } from 'node:path';
import { inject, injectable } from '../di';
import { WorkbenchError } from '../../api';
import { ApprovalStore } from '../approvals';
import { HOST, type Host } from '../host';
import { ioError, isMissing } from './text-io';

/** Where one file of an edit is, and where it goes. */
export interface Place {
  path: string;
  movedTo?: string;
  /** Where the content is, with symlinks resolved. */
  file: string;
  /** The directory entry, which is the symlink itself if there is one. */
  entry: string;
  destination: string | undefined;
}

export const filesOf = ({ file, destination }: Place): string[] =>
  destination ? [file, destination] : [file];

export const namesOf = ({ path, movedTo }: Pick<Place, 'path' | 'movedTo'>): string[] =>
  movedTo ? [path, movedTo] : [path];

/** The path of `absolutePath` below `folder` with forward slashes, or undefined if it lies outside. */
export function pathWithin(folder: string, absolutePath: string): string | undefined {
  const path = relative(folder, absolutePath);
  return path === '..' || path.startsWith(`..${sep}`) || isAbsolute(path)
    ? undefined
    : path.split(sep).join('/');
}

const differOnlyInCase = (a: string, b: string): boolean => a !== b && a.toLowerCase() === b.toLowerCase();

/** Whether `name` exists, and not just as `other` does on a file system that ignores case. */
export function existsApartFrom(name: string, other: string): boolean {
  if (!lstatSync(name, { throwIfNoEntry: false })) return false;
  if (dirname(name) !== dirname(other) || !differOnlyInCase(name, other)) return true;
  return readdirSync(dirname(name)).some(listed => listed.normalize() === basename(name).normalize());
}

/** Windows connects to the machine in `\\host\share`, and signs in there, as soon as such a path is looked at. */
export function isOnOtherShare(root: string, absolutePath: string): boolean {
  const volumeOf = (path: string): string => win32.parse(path).root.toLowerCase();
  return /^\\\\(?!\?\\[a-z]:\\)/i.test(absolutePath) && volumeOf(absolutePath) !== volumeOf(root);
}

/** Resolves symlinks as far as the path exists, dangling ones too, since a write would follow them. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isMissing(error) || path === dirname(path)) throw error;
  }
  const parent = realPathOf(dirname(path));
  let target: string;
  try {
    target = readlinkSync(path);
  } catch {
    return join(parent, basename(path));
  }
  return realPathOf(resolve(parent, target));
}

/** Keeps paths inside the project, or inside a folder that the user approved. */
@injectable()
export class ProjectPaths {
  readonly root: string;

  constructor(
    @inject(HOST) host: Host,
    @inject(ApprovalStore) private readonly approvals: ApprovalStore,
  ) {
    this.root = host.project.root;
  }

  /** One spelling for each path: no `.`, and single forward slashes between its names. */
  normalize(path: string): string {
    return relative(this.root, resolve(this.root, path)).split(sep).join('/');
  }

  /** As {@link normalize}, and in the case that the file has on disk, which Windows and macOS do not insist on. */
  spelling(path: string): string {
    const normal = this.normalize(path);
    if (process.platform === 'linux') return normal;
    const real = this.normalize(this.real(path));
    return differOnlyInCase(real, normal) ? real : normal;
  }

  /** Undefined outside the project. An editor or a shell may have reached the project through a symlink. */
  relative(absolutePath: string): string | undefined {
    return pathWithin(this.root, absolutePath) ?? pathWithin(this.root, this.real(absolutePath));
  }

  /** `asFolder` offers the approval of a data folder, should it lie outside. */
  async absolute(path: string, asFolder = false): Promise<string> {
    const real = this.real(path);
    if (pathWithin(this.root, real) !== undefined || (await this.isApproved(real))) return real;
    const remedy = { label: 'Approve Folder', action: 'folder.approve', input: { path } };
    const reason = asFolder
      ? `This folder leads outside the project, to ${real}. Approve it once to use it.`
      : 'This path leads outside the project.';
    throw new WorkbenchError('outside-project', reason, asFolder ? { path, remedy } : { path });
  }

  async locate(from: string, to = from): Promise<Place> {
    const path = this.normalize(from);
    const movedTo = this.normalize(to) === path ? undefined : this.normalize(to);
    const entryOf = async (name: string): Promise<string> =>
      join(await this.absolute(posix.dirname(name)), basename(name));
    return {
      path,
      movedTo,
      file: await this.absolute(path),
      entry: await entryOf(path),
      destination: movedTo && (await entryOf(movedTo)),
    };
  }

  real(path: string): string {
    const absolutePath = resolve(this.root, path);
    try {
      return isOnOtherShare(this.root, absolutePath) ? absolutePath : realPathOf(absolutePath);
    } catch (error) {
      throw ioError(error, path);
    }
  }

  approveFolder(realFolder: string): Promise<void> {
    return this.approvals.grant(`folder ${realFolder}`, realFolder);
  }

  private async isApproved(real: string): Promise<boolean> {
    for (let folder = real; folder !== dirname(folder); folder = dirname(folder)) {
      if (await this.approvals.has(`folder ${folder}`, folder)) return true;
    }
    return false;
  }
}
