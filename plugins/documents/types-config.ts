import schema from '../../schemas/document-types.schema.json';
import {
  PHASES,
  isRecord,
  type ConfigDefinition,
  type Phase,
  type SchemaFault,
  type Schemas,
} from '../../src/api';
import { TYPES_PATH, type DocumentType, type VaultConfig } from './contract';
import { isFolderName } from './names';

export const DEFAULT_CODE_WIDTH = 5;

export interface Declared extends Pick<VaultConfig, 'types' | 'globals'> {
  /** Types that are declared, but too broken to use. */
  unusable: string[];
}

function textOf(value: unknown): string | undefined {
  return (typeof value === 'string' || typeof value === 'number') && value !== '' ? String(value) : undefined;
}

function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? [...new Set(value.flatMap(item => textOf(item) ?? []))] : [];
}

function phasesOf(value: unknown): Record<string, Phase> | undefined {
  if (!isRecord(value)) return undefined;
  const valid = Object.entries(value).filter(([, phase]) => PHASES.includes(phase as Phase));
  return Object.fromEntries(valid) as Record<string, Phase>;
}

/** A type survives any fault that still leaves it clear where its documents lie. */
function readType(
  name: string,
  entry: unknown,
  report: (fault: SchemaFault) => void,
): DocumentType | undefined {
  const fault = (message: string, ...keys: string[]): undefined =>
    void report({ path: ['document-types', name, ...keys], message });
  if (!isFolderName(name)) return fault(`The type "${name}" cannot be the name of a folder. Rename it.`);
  if (!isRecord(entry)) return undefined;
  const { layout, 'code-width': width } = entry;
  if (layout !== 'status' && layout !== 'category' && layout !== 'directory') return undefined;
  const statuses = layout === 'status' ? textsOf(entry.statuses) : [];
  if (layout === 'status' && statuses.length === 0)
    return fault(`The type "${name}" has the status layout, so it needs a list of "statuses".`);
  for (const status of statuses.filter(candidate => !isFolderName(candidate)))
    fault(`The status "${status}" cannot be the name of a folder. Rename it.`, 'statuses');
  const isWidth = typeof width === 'number' && Number.isInteger(width) && width >= 0 && width <= 255;
  return {
    name,
    layout,
    codeWidth: isWidth ? width : DEFAULT_CODE_WIDTH,
    statuses: statuses.filter(isFolderName),
    phases: phasesOf(entry.phases),
    initialStatus: textOf(entry['initial-status']),
    description: textOf(entry.description),
    tags: textsOf(entry.tags),
    template: textOf(entry.template),
    prompt: textOf(entry.prompt),
    form: textOf(entry['create-document-form']),
  };
}

export function typesConfig(schemas: Schemas, path = TYPES_PATH): ConfigDefinition<Declared> {
  return {
    path,
    interpret(data, report) {
      for (const fault of schemas.check(schema, data)) report(fault);
      const section = (key: string): [string, unknown][] =>
        isRecord(data) && isRecord(data[key]) ? Object.entries(data[key]) : [];
      const entries = section('document-types');
      const types = entries.flatMap(([name, entry]) => readType(name, entry, report) ?? []);
      return {
        types,
        unusable: entries.map(([name]) => name).filter(name => !types.some(type => type.name === name)),
        globals: Object.fromEntries(
          section('doc-type').flatMap(([key, value]) => (textOf(value) ? [[key, String(value)]] : [])),
        ),
      };
    },
  };
}
