import schema from '../../schemas/packages.schema.json';
import {
  WorkbenchError,
  didYouMean,
  isRecord,
  parseYaml,
  setYamlValue,
  type ConfigDefinition,
  type PluginContext,
  type SchemaFault,
} from '../../src/api';

export const MANIFEST_PATH = '.vector/packages.yaml';
const KEYS = Object.keys(schema.additionalProperties.properties);

export interface Source {
  type: 'git' | 'file';
  url: string;
  tag?: string | number | null;
}

export type Manifest = Record<string, Source>;
export type AddInput = Partial<
  Record<'package' | 'source' | 'location' | 'ref' | 'name' | 'type' | 'url' | 'tag', string>
>;

function tagFaults(name: string, { type, tag }: { type?: string; tag?: Source['tag'] }): SchemaFault[] {
  const message = `The git package "${name}" needs a "tag": a tag, a commit or branch:<name>.`;
  return type === 'git' && (tag ?? '') === '' ? [{ path: [name], message }] : [];
}

export const manifestFile: ConfigDefinition<Manifest> = {
  path: MANIFEST_PATH,
  schema,
  interpret(data, report) {
    for (const [name, source] of Object.entries(data as Manifest)) {
      for (const fault of tagFaults(name, source)) report(fault);
      for (const key of Object.keys(source).filter(other => !KEYS.includes(other)))
        report(
          { path: [name, key], message: `Unknown key "${key}" in "${name}".${didYouMean(key, KEYS)}` },
          'warning',
        );
    }
    return data as Manifest;
  },
};

function eitherForm(field: string, argument?: string, flag?: string): string | undefined {
  if (argument !== undefined && flag !== undefined && argument !== flag)
    throw new WorkbenchError(
      'invalid-input',
      `The ${field} is given both as "${argument}" and as --${field}. Give it once.`,
    );
  return argument ?? flag;
}

export async function addPackage(
  { files, schemas }: PluginContext,
  input: AddInput,
): Promise<{ name: string }> {
  const name = eitherForm('name', input.package, input.name);
  const type = eitherForm('type', input.source, input.type);
  const url = eitherForm('url', input.location, input.url);
  const tag = eitherForm('tag', input.ref, input.tag);
  if (name === undefined || type === undefined || url === undefined)
    throw new WorkbenchError(
      'invalid-input',
      'Give a name, a type and a URL: package add <name> <git|file> <url> [tag]',
    );
  const source = { type, url, ...(tag !== undefined && { tag }) };
  const [fault] = [...schemas.check(schema, { [name]: source }), ...tagFaults(name, source)];
  if (fault) throw new WorkbenchError('invalid-input', fault.message);
  const change = (text = ''): string => {
    const { value } = parseYaml(text);
    // Names that differ only in case share a folder on Windows and macOS.
    if (isRecord(value) && Object.keys(value).some(other => other.toLowerCase() === name.toLowerCase()))
      throw new WorkbenchError('already-exists', `There is already a package "${name}".`, {
        path: MANIFEST_PATH,
      });
    return setYamlValue(text, [name], source);
  };
  await files.edit([{ path: MANIFEST_PATH, change }]);
  return { name };
}
