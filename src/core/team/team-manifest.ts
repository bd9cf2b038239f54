import manifestSchema from '../../../schemas/plugin.schema.json';
import {
  WorkbenchError,
  parseJsonObject,
  parseYaml,
  type Manifest,
  type Schemas,
  type YamlPath,
} from '../../api';
import { inlineSchemas } from '../plugins/inline-schemas';
import type { Snapshot } from './snapshot';

const CODE_FILES = ['index.js', 'items.js', 'view.js'];

export function hasCode(snapshot: Snapshot): boolean {
  return CODE_FILES.some(name => snapshot.has(name));
}

function readJson(snapshot: Snapshot, name: string, folder: string): unknown {
  return parseJsonObject(snapshot.text(name), `${folder}/${name}`);
}

function lineOf(json: string, path: YamlPath): number {
  try {
    return parseYaml(json.replaceAll('\t', ' ')).lineOf(path);
  } catch {
    return 1;
  }
}

/** What the schema cannot say. */
function brokenRule(manifest: Manifest, id: string, snapshot: Snapshot): [YamlPath, string] | undefined {
  if (manifest.id !== id) return [['id'], `"id" must be "${id}", the name of its folder.`];
  if (manifest.vscode)
    return [
      ['vscode'],
      'VS Code reads views and menus only at install, so "vscode" is for built-in plugins.',
    ];
  const blocks = manifest.blocks ?? [];
  const lost = blocks.findIndex(({ template }) => template !== undefined && !snapshot.has(template));
  if (lost !== -1) return [['blocks', lost, 'template'], `Its folder has no "${blocks[lost]?.template}".`];
  if (snapshot.has('index.js')) return undefined;
  const needsCode =
    manifest.actions?.length || manifest.itemKinds?.length || blocks.some(({ template }) => !template);
  return needsCode
    ? [[], 'It needs an index.js, unless all that it declares are blocks with a "template".']
    : undefined;
}

/** Throws with the path and line of the first fault. `folder` is the plugin's project path. */
export function readTeamManifest(snapshot: Snapshot, id: string, folder: string, schemas: Schemas): Manifest {
  const manifest = readJson(snapshot, 'plugin.json', folder) as Manifest;
  const faults = schemas.check(manifestSchema, manifest);
  // Under another API version, every other fault may be only a consequence.
  const fault = faults.find(({ path }) => path[0] === 'apiVersion') ?? faults[0];
  const [at, reason] = fault ? [fault.path, fault.message] : (brokenRule(manifest, id, snapshot) ?? []);
  if (at && reason) {
    throw new WorkbenchError('invalid-plugin', reason, {
      path: `${folder}/plugin.json`,
      line: lineOf(snapshot.text('plugin.json'), at),
    });
  }
  inlineSchemas(manifest, name => readJson(snapshot, name, folder));
  return manifest;
}
