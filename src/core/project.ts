import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { WorkbenchError, decodeText, type Manifest, type Project } from '../api';
import { digest } from './digest';
import { launchersIn } from './launchers';
import { findRepository } from './repository';

type Environment = Readonly<Record<string, string | undefined>>;

export function projectMarkers(manifests: readonly Manifest[]): string[] {
  return ['.vector', ...manifests.flatMap(manifest => manifest.projectMarkers ?? [])];
}

export function holdsAny(folder: string, markers: readonly string[]): boolean {
  return markers.some(marker => existsSync(join(folder, marker)));
}

/** The nearest folder at or above `start` that holds a marker or is a git root; else `start`. */
export function findProjectRoot(start: string, markers: readonly string[]): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (holdsAny(folder, [...markers, '.git'])) return folder;
    if (folder === dirname(folder)) return resolve(start);
  }
}

function platformFolders(env: Environment): { cache: string; config: string; data: string } {
  const home = homedir();
  if (process.platform === 'win32') {
    return {
      cache: env.LOCALAPPDATA ?? join(home, 'AppData', 'Local'),
      data: env.LOCALAPPDATA ?? join(home, 'AppData', 'Local'),
      config: env.APPDATA ?? join(home, 'AppData', 'Roaming'),
    };
  }
  const support = join(home, 'Library', 'Application Support');
  return process.platform === 'darwin'
    ? { cache: join(home, 'Library', 'Caches'), config: support, data: support }
    : { cache: join(home, '.cache'), config: join(home, '.config'), data: join(home, '.local', 'share') };
}

/** Holds the cache folder of each project. */
export function cacheHome(env: Environment = process.env): string {
  return join(env.XDG_CACHE_HOME || platformFolders(env).cache, 'vector-workbench');
}

export interface BuildInfo {
  version: string;
  /** Changes whenever the code does, which outdates caches. */
  buildId: string;
}

export function readBuildInfo(installFolder: string): BuildInfo {
  return JSON.parse(decodeText(readFileSync(join(installFolder, 'build.json')))) as BuildInfo;
}

export function describeProject(
  folder: string,
  facts: Pick<Project, 'host' | 'installFolder' | 'isTrusted'>,
  env: Environment = process.env,
): Project {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new WorkbenchError('not-found', `The project folder "${folder}" does not exist.`);
  }
  const root = realpathSync.native(folder);
  const defaults = platformFolders(env);
  const cacheFolder = join(cacheHome(env), digest(root));
  return {
    ...facts,
    root,
    version: readBuildInfo(facts.installFolder).version,
    cacheFolder,
    launchers: () => launchersIn(cacheFolder, facts.installFolder),
    dataFolder: join(env.XDG_DATA_HOME || defaults.data, 'vector-workbench'),
    repository: () => findRepository(root),
    userFolder: join(env.XDG_CONFIG_HOME || defaults.config, 'vector-workbench'),
  };
}
