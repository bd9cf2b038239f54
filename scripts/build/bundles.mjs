import { posix, relative, resolve, sep } from 'node:path';
import { build } from 'esbuild';
import { dist, fromRoot, root } from './paths.mjs';

/** Bundled once for all who import them. The API must be, so that its classes have one identity. */
const SHARED = {
  'src/api': 'lib/api',
  'src/core/plugins/native-import': 'lib/native-import',
  picomatch: 'lib/picomatch',
  rxjs: 'lib/rxjs',
};

/** Split-off modules get their own copy of what they import, so they must share no class or state with the importer. */
const LAZY_MODULES = /^src\/(core\/markdown\/|hosts\/(cli\/program|mcp\/server|vscode\/activation))/;

const isPackage = specifier => !specifier.startsWith('.');
const slashed = path => path.split(sep).join('/');
const common = {
  absWorkingDir: root,
  bundle: true,
  logLevel: 'warning',
  legalComments: 'none',
  metafile: true,
};
const inputsOf = results => results.flatMap(({ metafile }) => Object.keys(metafile.inputs));

/**
 * CommonJS, since it loads fastest and works in every editor. esbuild splits only ES modules, so this does it instead:
 * each `import()` of a package, or of one of LAZY_MODULES, becomes a file that is required on demand.
 */
export async function bundleNode(plugins) {
  const started = new Map();

  function splitting(output) {
    return {
      name: 'split',
      setup(bundler) {
        bundler.onResolve({ filter: /./ }, ({ path, kind, resolveDir, importer, namespace }) => {
          if (namespace === 'interop') return { path, external: true };
          if (kind === 'entry-point' || importer.includes('node_modules') || path.startsWith('node:'))
            return undefined;
          // Each `import *` of an external module copies all its members, so a bundle's files share one.
          if (path === 'vscode') return { path, namespace: 'interop' };
          const name = isPackage(path) ? path : slashed(relative(root, resolve(resolveDir, path)));
          const isLazy = kind === 'dynamic-import' && (isPackage(path) || LAZY_MODULES.test(name));
          const file = SHARED[name] ?? (isLazy ? `lib/${name.replace(/[^\w-]+/g, '-')}` : output);
          if (file === output) return undefined;
          add(isPackage(path) ? path : `./${name}`, file);
          const built = `./${posix.relative(posix.dirname(output), file)}.cjs`;
          return isLazy && isPackage(path)
            ? { path: built, namespace: 'interop' }
            : { path: built, external: true };
        });
        // Imported straight from our ES modules, a bundle's `default` would be all of its exports, by Node's rule.
        bundler.onLoad({ filter: /./, namespace: 'interop' }, ({ path }) => ({
          contents: `export * from '${path}'; ${path === 'vscode' ? '' : `export { default } from '${path}';`}`,
        }));
      },
    };
  }

  function add(entry, output) {
    if (started.has(output)) return;
    const building = build({
      ...common,
      entryPoints: [entry],
      outfile: `${dist}/${output}.cjs`,
      platform: 'node',
      target: 'node20',
      mainFields: ['module', 'main'],
      alias: {
        // Its build for older engines parses short texts twice as fast in Node 20, where an object that starts with a
        // spread, as its state does, gets a shape of its own.
        'js-yaml': fromRoot('node_modules/js-yaml/dist/browser/js-yaml.umd.min.js'),
        rxjs: fromRoot('node_modules/rxjs/dist/esm/index.js'),
        'onnxruntime-web': fromRoot('node_modules/onnxruntime-web/dist/ort.node.min.js'),
      },
      minifyWhitespace: true,
      minifySyntax: true,
      // The API's members never change, and esbuild's getters would cost two calls for each use of one.
      footer: { js: output === 'lib/api' ? 'module.exports={...module.exports,__esModule:true};' : '' },
      plugins: [splitting(output)],
      supported: { 'dynamic-import': /(native-import|\/worker)$/.test(output) },
    });
    started.set(output, building);
  }

  add('./src/hosts/cli/main.ts', 'cli');
  add('./src/testing/index.ts', 'testing');
  add('./src/hosts/vscode/extension.ts', 'extension');
  add('./src/core/catalog/worker.ts', 'catalog-worker');
  add('./src/core/schemas/compiler.ts', 'validators/compiler');
  for (const { folder, find } of plugins) {
    for (const [name, source] of Object.entries({
      index: 'index.ts',
      items: 'items.ts',
      vscode: 'vscode/index.ts',
      worker: 'worker.ts',
    })) {
      if (find(source)) add(`./${find(source)}`, `${folder}/${name}`);
    }
  }
  // The map grows while it is walked, as builds find what to split off.
  const results = [];
  for (const building of started.values()) results.push(await building);
  return inputsOf(results);
}

/**
 * The page runtime and each plugin's `view/index.ts` and `view/style.css`. A view's `import()` becomes a chunk.
 * `view/panel.ts` (or `.tsx`) and `view/panel.css` become `panel.js` and `panel.css`, for a webview of the plugin's own.
 */
export async function bundleBrowser(plugins) {
  const browser = {
    ...common,
    outdir: dist,
    minify: true,
    target: 'chrome130',
    loader: { '.svg': 'dataurl', '.ttf': 'dataurl' },
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
  };
  const parts = (...names) =>
    plugins.flatMap(({ folder, find }) =>
      find(...names) ? [{ in: find(...names), out: `${folder}/view` }] : [],
    );
  const panels = (...names) =>
    parts(...names).map(entry => ({ ...entry, out: entry.out.replace(/view$/, 'panel') }));
  const results = await Promise.all([
    build({
      ...browser,
      entryPoints: [
        { in: 'src/webview/main.ts', out: 'webview/main' },
        ...panels('view/panel.ts', 'view/panel.tsx'),
      ],
      format: 'iife',
    }),
    build({
      ...browser,
      entryPoints: [
        { in: 'src/webview/page.css', out: 'webview/page' },
        ...parts('view/style.css'),
        ...panels('view/panel.css'),
      ],
    }),
    build({
      ...browser,
      entryPoints: parts('view/index.ts', 'view/index.tsx'),
      format: 'esm',
      splitting: true,
      chunkNames: 'webview/chunks/[hash]',
    }),
  ]);
  return inputsOf(results);
}
