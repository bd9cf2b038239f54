import { existsSync, lstatSync, readdirSync, watch, type FSWatcher } from 'node:fs';
import { basename, join } from 'node:path';

const MAX_WATCHED = 1000;
const IGNORED = new Set(['.git', 'node_modules']);

/**
 * On Linux, VS Code's watcher takes on a new folder but not the folders already inside it, so after `mkdir -p a/b`
 * or a checkout nothing in `a/b` is reported. Those are watched here.
 */
export class NewFolders {
  private readonly watchers = new Map<string, FSWatcher>();

  constructor(private readonly onChange: (absolutePath: string) => void) {}

  /** Call it for anything that appeared or went. */
  notice(path: string): void {
    if (process.platform !== 'linux') return;
    this.watchers.get(path)?.close();
    this.watchers.delete(path);
    try {
      const isNewFolder =
        !IGNORED.has(basename(path)) && lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
      if (!isNewFolder || this.watchers.size >= MAX_WATCHED) return;
      const watcher = watch(path, { persistent: false }, (event, name) => {
        // A folder that goes reports its own name.
        if (event === 'rename')
          this.notice(name === basename(path) && !existsSync(path) ? path : join(path, name ?? ''));
        this.onChange(join(path, name ?? ''));
      });
      this.watchers.set(
        path,
        watcher.on('error', () => watcher.close()),
      );
      for (const entry of readdirSync(path, { withFileTypes: true }))
        if (entry.isDirectory()) this.notice(join(path, entry.name));
    } catch {
      // It has gone again, or the system has no watches left. Focus and Refresh still rescan.
    }
  }

  dispose(): void {
    for (const watcher of this.watchers.values()) watcher.close();
    this.watchers.clear();
  }
}
