// The types of the built-in services that a team's plugin may rely on, and nothing else of their contracts.
import { readFileSync } from 'node:fs';
import { fromRoot } from './paths.mjs';

/** Each service's id and type. */
export const SERVICES = {
  'agent-launcher': 'AgentLauncher',
  citations: 'CitationService',
  documents: 'DocumentsService',
  gates: 'GateService',
  git: 'GitService',
  guidance: 'GuidanceService',
  memory: 'MemoryService',
  search: 'SearchService',
  tasks: 'TaskTracker',
  workflows: 'WorkflowService',
};
/** Files beside a contract from which it imports types. */
const IMPORTED = {
  'agent-launcher': ['plugins/agent-launcher/turn-contract.ts'],
  workflows: ['plugins/workflows/format/model.ts'],
};

export const SERVICES_MARK = '\n// The services of built-in plugins.\n';

export const contractOf = id => `plugins/${id}/contract.ts`;
const filesOf = id => [contractOf(id), ...(IMPORTED[id] ?? [])];
export const sourceOf = id =>
  filesOf(id)
    .map(path => readFileSync(fromRoot(path), 'utf8'))
    .join('\n');
export const serviceFiles = () => Object.keys(SERVICES).flatMap(filesOf);

/** The type called `root`, and the types of the same file that it mentions, however indirectly. */
export function typesBehind(ts, file, root) {
  const named = name =>
    file.statements.filter(node => (node.declarationList?.declarations[0] ?? node).name?.text === name);
  const reached = new Set(file.statements.filter(({ name }) => name?.text === root));
  function visit(node) {
    const name = node.typeName ?? node.exprName ?? node.expression;
    if (name && ts.isIdentifier(name)) for (const type of named(name.text)) reached.add(type);
    ts.forEachChild(node, visit);
  }
  for (const type of reached) visit(type);
  return [...reached];
}

/** A namespace each, since their names clash. */
export async function declareServices() {
  const { default: ts } = await import('typescript');
  const namespaceOf = id => id.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  const namespaces = Object.entries(SERVICES).map(([id, root]) => {
    const file = ts.createSourceFile(
      id,
      ts.transpileDeclaration(sourceOf(id), { compilerOptions: { stripInternal: true } }).outputText,
      ts.ScriptTarget.Latest,
    );
    const types = typesBehind(ts, file, root).map(type =>
      type.getFullText(file).trim().replace('declare const', 'const'),
    );
    return `export declare namespace ${namespaceOf(id)} {\n${types.join('\n')}\n}\n`;
  });
  const members = Object.entries(SERVICES).map(([id, root]) => `  '${id}': ${namespaceOf(id)}.${root};`);
  return `${SERVICES_MARK}${namespaces.join('')}
export interface Services {
${members.join('\n')}
  codelens: LensService;
  validation: ValidationService;
  views: ViewService;
}
export interface PluginContext<Settings> {
  use<Id extends keyof Services>(id: Id): Services[Id];
  useOptional<Id extends keyof Services>(id: Id): Services[Id] | undefined;
}
`;
}
