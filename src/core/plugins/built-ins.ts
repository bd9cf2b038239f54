import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { decodeText, type Manifest, type Plugin } from '../../api';
import { readBuildInfo } from '../installation';
import { defaultExport, type PluginPackage } from './plugin-package';

/** An entry of `plugins/index.json`, which the build writes so that a start reads one file. */
interface BuiltPlugin {
  manifest: Manifest;
  files: string[];
}

export function loadBuiltIns(
  installFolder: string,
  entryPoints: readonly string[] = ['index'],
): PluginPackage[] {
  const index = join(installFolder, 'plugins', 'index.json');
  const load: (file: string) => unknown = createRequire(index);
  const { buildId } = readBuildInfo(installFolder);
  return (JSON.parse(decodeText(readFileSync(index))) as BuiltPlugin[]).map(({ manifest, files }) => {
    const fileOf = (name: string): string | undefined =>
      files.includes(name) ? join(installFolder, 'plugins', manifest.id, name) : undefined;
    const [parser, style] = [fileOf('items.cjs'), fileOf('view.css')];
    let css: string | undefined;
    return {
      manifest,
      source: 'built-in',
      revision: buildId,
      load: async () =>
        entryPoints
          .flatMap(name => fileOf(`${name}.cjs`) ?? [])
          .map(file => defaultExport(load(file)) as Plugin),
      itemParser: parser === undefined ? undefined : { file: parser, load: async () => load(parser) },
      viewScript: fileOf('view.js'),
      viewStyle:
        style === undefined
          ? undefined
          : { read: () => (css ??= decodeText(readFileSync(style))), isConfined: false },
    };
  });
}
