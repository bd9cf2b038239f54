import { posix } from 'node:path';
import schema from '../../schemas/dashboard.schema.json';
import {
  didYouMean,
  isRecord,
  parseYaml,
  problemFrom,
  type PluginContext,
  type Problem,
  type SchemaFault,
  type YamlDocument,
} from '../../src/api';
import { TYPES_PATH, type DocumentType, type VaultConfig } from '../documents/contract';

export const FOLDER = '.vector/dashboards';
const FILTERS = { status: 'statuses', category: 'categories', directory: undefined } as const;

export interface Section {
  title: string;
  /** Absent when a fault keeps the section from being shown. */
  type?: DocumentType;
  /** In place of `type`, a kind of item. */
  kind?: string;
  /** The statuses or categories to show. Absent for a directory layout. */
  groups?: string[];
  problems: Problem[];
}

export interface Dashboard {
  path: string;
  label: string;
  sections: Section[];
  /** Those outside any section. */
  problems: Problem[];
}

type Fault = SchemaFault & { severity?: Problem['severity'] };

export function isDashboard(path: string): boolean {
  return posix.dirname(path) === FOLDER && /\.ya?ml$/.test(path);
}

export function problemsOf({ problems, sections }: Dashboard): Problem[] {
  return [...problems, ...sections.flatMap(section => section.problems)];
}

export function unreadable(path: string, error: unknown): Dashboard {
  return { path, label: posix.basename(path), sections: [], problems: [problemFrom(error, path)] };
}

/** Paths are relative to the section. */
function layoutFaults(entry: Record<string, unknown>, { name, layout, statuses }: DocumentType): Fault[] {
  const needed = FILTERS[layout];
  const subject = `The type "${name}" has a ${layout} layout`;
  const forbidden = ['statuses', 'categories'].find(key => key !== needed && key in entry);
  if (forbidden) {
    const remedy = needed && !(needed in entry) ? `Use "${needed}".` : 'Remove it.';
    return [{ path: [forbidden], message: `${subject}, so "${forbidden}" does not apply. ${remedy}` }];
  }
  if (needed && !(needed in entry)) return [{ path: [], message: `${subject}, so add a "${needed}" list.` }];
  const listed = Array.isArray(entry.statuses) ? entry.statuses.map(String) : [];
  return listed.flatMap((status, index): Fault[] => {
    const message = `The type "${name}" has no status "${status}".${didYouMean(status, statuses)}`;
    return statuses.includes(status) ? [] : [{ path: ['statuses', index], message, severity: 'warning' }];
  });
}

function typeFaults(entry: Record<string, unknown>, { types, isGuessed }: VaultConfig): Fault[] {
  const name = entry['doc-type'];
  if (typeof name !== 'string') return [];
  const type = types.find(other => other.name === name);
  if (type) return isGuessed ? [] : layoutFaults(entry, type);
  const hint = didYouMean(
    name,
    types.map(other => other.name),
  );
  return [
    {
      path: ['doc-type'],
      severity: 'warning',
      message: `The type "${name}" is not declared in ${TYPES_PATH}.${hint}`,
    },
  ];
}

function kindFaults({ kind }: Record<string, unknown>, kinds: readonly string[]): Fault[] {
  if (typeof kind !== 'string' || kinds.includes(kind)) return [];
  const message = `There is no kind "${kind}".${didYouMean(kind, kinds)}`;
  return [{ path: ['kind'], severity: 'warning', message }];
}

/** Never throws: a fault stays with the part that it spoils. */
export function parseDashboard(
  path: string,
  text: string,
  config: VaultConfig,
  { schemas, catalog }: PluginContext,
): Dashboard {
  let yaml: YamlDocument;
  try {
    yaml = parseYaml(text);
  } catch (error) {
    return unreadable(path, error);
  }
  const faults = schemas.check(schema, yaml.value ?? {});
  const { label, sections } = isRecord(yaml.value) ? yaml.value : {};
  const toProblem = ({ path: at, message, severity }: Fault): Problem => ({
    path,
    line: yaml.lineOf(at),
    rule: 'dashboard',
    message,
    severity: severity ?? (message.startsWith('Unknown key') ? 'warning' : 'error'),
  });

  function sectionOf([key, value]: [string, unknown]): Section {
    const entry = isRecord(value) ? value : {};
    const problems = [
      ...faults.filter(fault => fault.path[1] === key),
      ...[...typeFaults(entry, config), ...kindFaults(entry, catalog.kinds())].map(fault => ({
        ...fault,
        path: ['sections', key, ...fault.path],
      })),
    ].map(toProblem);
    const isValid = problems.every(({ severity }) => severity !== 'error');
    const groups = entry.statuses ?? entry.categories;
    return {
      title: typeof entry.title === 'string' ? entry.title : key,
      type: isValid ? config.types.find(({ name }) => name === entry['doc-type']) : undefined,
      kind: isValid && !('doc-type' in entry) ? catalog.kinds().find(kind => kind === entry.kind) : undefined,
      groups: Array.isArray(groups) ? groups.map(String) : undefined,
      problems,
    };
  }

  return {
    path,
    label: typeof label === 'string' && label.trim() ? label : posix.basename(path),
    // Objects put keys such as 2027 first, whatever their place in the file.
    sections: Object.entries(isRecord(sections) ? sections : {})
      .sort(([a], [b]) => yaml.lineOf(['sections', a]) - yaml.lineOf(['sections', b]))
      .map(sectionOf),
    problems: faults.filter(fault => fault.path.length < 2).map(toProblem),
  };
}
