import { readdirSync } from 'node:fs';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { dist, fromRoot, readJson, root } from './paths.mjs';
import { createAjv, schemaKey } from './source.mjs';

function schemaFilesIn(folder) {
  const names = readdirSync(fromRoot(folder), { recursive: true }).filter(name =>
    name.endsWith('.schema.json'),
  );
  return names.map(name => readJson(`${folder}/${name}`));
}

function schemasOf({ settings, blocks = [], actions = [] }) {
  return [settings, ...blocks.map(block => block.schema), ...actions.map(action => action.input)].filter(
    Boolean,
  );
}

/** Writes a validator for every `*.schema.json` and every schema in a manifest, named by the schema's content. */
export async function precompileSchemas(plugins) {
  const manifests = [readJson('src/core/actions/plugin.json'), ...plugins.map(({ manifest }) => manifest)];
  const schemas = [...schemaFilesIn('schemas'), ...schemaFilesIn('plugins'), ...manifests.flatMap(schemasOf)];
  const ajv = createAjv({ code: { source: true } });
  const sources = new Map(
    schemas.map(schema => [schemaKey(schema), standaloneCode(ajv, ajv.compile(schema))]),
  );
  const generated = {
    name: 'generated validators',
    setup(bundler) {
      bundler.onResolve({ filter: /^[0-9a-f]{16}$/ }, ({ path }) => ({ path, namespace: 'validator' }));
      bundler.onLoad({ filter: /./, namespace: 'validator' }, ({ path }) => ({
        contents: sources.get(path),
        resolveDir: root,
      }));
    },
  };
  await build({
    entryPoints: [...sources.keys()].map(key => ({ in: key, out: key })),
    outdir: `${dist}/validators`,
    outExtension: { '.js': '.cjs' },
    bundle: true,
    minify: true,
    platform: 'node',
    plugins: [generated],
  });
}
