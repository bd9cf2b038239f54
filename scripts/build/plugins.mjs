import { existsSync, readdirSync } from 'node:fs';
import { fromRoot, readJson } from './paths.mjs';
import { createAjv, faultsOf, inlineSchemas } from './source.mjs';

/** Finds `plugins/<id>/plugin.json`. A schema named in it lies in the plugin's folder or in `schemas/`. */
export async function readPlugins() {
  const validate = createAjv().compile(readJson('schemas/plugin.schema.json'));
  return readdirSync(fromRoot('plugins'))
    .filter(id => existsSync(fromRoot('plugins', id, 'plugin.json')))
    .sort()
    .map(id => {
      const folder = `plugins/${id}`;
      const manifest = readJson(`${folder}/plugin.json`);
      const faults = validate(manifest) ? [] : faultsOf(validate.errors).map(({ message }) => message);
      if (manifest.id !== id) faults.push(`"id" must be "${id}", the name of its folder.`);
      if (faults.length > 0) throw new Error(`${folder}/plugin.json: ${faults.join(' ')}`);
      const find = (...names) =>
        names.map(name => `${folder}/${name}`).find(path => existsSync(fromRoot(path)));
      inlineSchemas(manifest, name => readJson(find(name) ?? `schemas/${name}`));
      return { manifest, folder, find };
    });
}
