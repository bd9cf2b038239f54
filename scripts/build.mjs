// Builds dist/, which is both the VS Code extension's folder and the npm package's content.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { bundleBrowser, bundleNode } from './build/bundles.mjs';
import { extensionManifest } from './build/extension-manifest.mjs';
import { writeNotices } from './build/notices.mjs';
import { dist, fromRoot, readJson, writeDist } from './build/paths.mjs';
import { readPlugins } from './build/plugins.mjs';
import { STAMP, isBuiltFrom, stampOfSources } from './build/stamp.mjs';
import { writeTypings } from './build/typings.mjs';
import { precompileSchemas } from './build/validators.mjs';

const PROGRAMS = { 'vector-workbench': [], 'mcp-vector': ['mcp'], 'vector-database': [] };

function writePrograms() {
  for (const [name, prefix] of Object.entries(PROGRAMS)) {
    const start = `require('../cli.cjs').main(require('node:path').dirname(__dirname), ${JSON.stringify(prefix)});`;
    writeDist(`bin/${name}.cjs`, `#!/usr/bin/env node\n${start}\n`, 0o755);
  }
}

function contentHash() {
  const hash = createHash('sha256');
  const files = readdirSync(dist, { recursive: true }).filter(file => file.endsWith('.cjs'));
  for (const file of files.sort()) hash.update(readFileSync(`${dist}/${file}`));
  return hash.digest('hex').slice(0, 16);
}

const stamp = stampOfSources();
if (isBuiltFrom(stamp)) process.exit(0);

const packageJson = readJson('package.json');
rmSync(dist, { recursive: true, force: true });
const plugins = await readPlugins();
const [inNode, inBrowser] = await Promise.all([
  bundleNode(plugins),
  bundleBrowser(plugins),
  precompileSchemas(plugins),
  writeTypings(),
]);
writeNotices([...inNode, ...inBrowser]);
writePrograms();
const index = plugins.map(({ manifest: { vscode: _contributions, ...manifest } }) => {
  const folder = `${dist}/plugins/${manifest.id}`;
  return { manifest, files: existsSync(folder) ? readdirSync(folder) : [] };
});
writeDist('plugins/index.json', JSON.stringify(index));
writeDist('package.json', JSON.stringify(extensionManifest(packageJson, plugins), undefined, 2));
writeDist('build.json', JSON.stringify({ version: packageJson.version, buildId: contentHash() }));
for (const name of ['LICENSE', 'media', 'scaffold', 'schemas'])
  cpSync(fromRoot(name), `${dist}/${name}`, { recursive: true });
// ONNX Runtime loads these two by itself, from beside the worker that runs the model.
for (const name of ['ort-wasm-simd-threaded.mjs', 'ort-wasm-simd-threaded.wasm'])
  cpSync(fromRoot('node_modules/onnxruntime-web/dist', name), `${dist}/plugins/search-index/${name}`);
writeDist(STAMP, stamp);
console.log(`Built ${plugins.length} plugins into dist/.`);
