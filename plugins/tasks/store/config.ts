import { posix, relative, resolve, sep } from 'node:path';
import schema from '../../../schemas/beans.schema.json';
import { didYouMean, type SchemaFault } from '../../../src/api';
import { yamlScalar } from '../format/scalars';
import { BUILT_IN, type Vocabulary } from '../model/vocabulary';

export const CONFIG_PATH = '.beans.yml';

type Scalar = string | number | null;

export interface ConfigFileData {
  beans?:
    | (Partial<Record<'path' | 'prefix' | 'default_status' | 'default_type', Scalar>> &
        Partial<Record<'statuses' | 'types' | 'priorities', Scalar[] | null>> & {
          id_length?: number | null;
          require_if_match?: boolean | null;
        })
    | null;
}

export interface TaskConfig extends Vocabulary {
  /** Project-relative. */
  folder: string;
  prefix: string;
  idLength: number;
  defaultStatus: string;
  defaultType: string;
  requireIfMatch: boolean;
}

export function configFrom({ beans }: ConfigFileData, root: string): TaskConfig {
  const values = (given: Scalar[] | null | undefined, builtIn: readonly string[]): readonly string[] =>
    given?.length ? [...new Set(given.map(String))] : builtIn;
  const usual = (name: string, list: readonly string[]): string =>
    list.includes(name) ? name : (list[0] ?? name);
  const status = values(beans?.statuses, BUILT_IN.status);
  const type = values(beans?.types, BUILT_IN.type);
  const folder = resolve(root, process.env.BEANS_PATH || String(beans?.path || '.beans'));
  return {
    status,
    type,
    priority: values(beans?.priorities, BUILT_IN.priority),
    folder: posix.normalize(relative(root, folder).split(sep).join('/')),
    prefix: String(beans?.prefix ?? ''),
    idLength: beans?.id_length || 4,
    defaultStatus: String(beans?.default_status || usual('todo', status)),
    defaultType: String(beans?.default_type || usual('task', type)),
    requireIfMatch: beans?.require_if_match ?? false,
  };
}

/** Unknown keys are legal, so only one that looks like a typo is worth a word. */
export function typosIn(data: ConfigFileData): SchemaFault[] {
  const among = (entry: object, known: object, ...path: string[]): SchemaFault[] =>
    Object.keys(entry).flatMap(key => {
      const hint = key in known ? '' : didYouMean(key, Object.keys(known));
      return hint ? [{ path: [...path, key], message: `Unknown key "${key}".${hint}` }] : [];
    });
  return [
    ...among(data, schema.properties),
    ...among(data.beans ?? {}, schema.properties.beans.properties, 'beans'),
  ];
}

/** Beans makes every task a milestone if `default_type` is left out. */
export function newConfigText(prefix: string): string {
  return `beans:
    path: .beans
    prefix: ${yamlScalar(prefix)}
    id_length: 4
    default_status: todo
    default_type: task
`;
}
