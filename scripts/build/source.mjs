// The parts of the TypeScript source that the build shares with the product.
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { root } from './paths.mjs';

const modules = ['plugins/inline-schemas', 'schemas/compiler', 'schemas/faults', 'schemas/schema-key'];
const { outputFiles } = await build({
  stdin: {
    contents: modules.map(name => `export * from './src/core/${name}';`).join('\n'),
    resolveDir: root,
  },
  bundle: true,
  packages: 'external',
  platform: 'node',
  write: false,
});
const module = {};
new Function('module', 'require', outputFiles[0].text)(module, createRequire(import.meta.url));

export const { createAjv, faultsOf, inlineSchemas, schemaKey } = module.exports;
