import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { WorkbenchError, type Manifest, type Project } from '../api';
import { digest } from './digest';
import { cacheHome, platformFolders, readBuildInfo, type Environment } from './installation';
import { launchersIn } from './launchers';
import { findRepository } from './repository';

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
