// The build and the user's folders. It imports no API, since the command line asks before its code cache is on.
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

export function platformFolders(env: Environment): { cache: string; config: string; data: string } {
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
  const file = join(installFolder, 'build.json');
  return createRequire(file)(file) as BuildInfo;
}
