import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { WorkbenchError, type Manifest, type Plugin } from '../../api';
import { nativeImport } from '../plugins/native-import';
import { defaultExport, type PluginPackage } from '../plugins/plugin-package';
import { explainLoadError } from './load-errors';
import type { Snapshot } from './snapshot';
import { hasCode } from './team-manifest';
import { templatePlugin } from './templates';

function pluginIn(module: unknown): Plugin {
  const plugin = (defaultExport(module) ?? module) as Partial<Plugin>;
  if (typeof plugin.activate === 'function') return plugin as Plugin;
  throw new WorkbenchError('invalid-plugin', 'index.js must export a function "activate".');
}

/** Nothing is copied or imported until the plugin starts, which only an approved one does. */
export function teamPackage(
  manifest: Manifest,
  snapshot: Snapshot,
  folder: string,
  cacheFolder: string,
): PluginPackage {
  const name = `${manifest.id}-${snapshot.hash.slice(0, 16)}`;
  let copy: string | undefined;

  function fileOf(file: string): string {
    if (copy === undefined) {
      let target = join(cacheFolder, 'plugins', name);
      try {
        snapshot.copyTo(target);
      } catch {
        // The cache may be unwritable.
        snapshot.copyTo((target = join(mkdtempSync(join(tmpdir(), 'vwb-plugin-')), name)));
      }
      copy = target;
    }
    return join(copy, file);
  }
  const load = (file: string): Promise<unknown> => nativeImport(pathToFileURL(fileOf(file)).href);
  async function explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof WorkbenchError || copy === undefined) throw error;
      // Node names a module by its real path.
      throw await explainLoadError(error, { snapshot, copy: realpathSync(copy), folder });
    }
  }
  const code: Plugin = {
    activate: (...args) => explained(async () => pluginIn(await load('index.js')).activate(...args)),
  };
  let parser: Promise<unknown> | undefined;
  // Read now, so that a bad one costs this plugin, and not every page that it would be put in.
  const css = snapshot.has('view.css') ? snapshot.text('view.css') : undefined;

  return {
    manifest,
    manifestPath: `${folder}/plugin.json`,
    source: 'team',
    revision: snapshot.hash,
    load: async () => [templatePlugin(manifest, snapshot), ...(snapshot.has('index.js') ? [code] : [])],
    get itemParser() {
      return snapshot.has('items.js')
        ? { file: fileOf('items.js'), load: () => (parser ??= explained(() => load('items.js'))) }
        : undefined;
    },
    get viewScript() {
      return snapshot.has('view.js') ? fileOf('view.js') : undefined;
    },
    viewStyle: css === undefined ? undefined : { read: () => css, isConfined: !hasCode(snapshot) },
  };
}
