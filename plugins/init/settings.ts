// The starter vault's config files.
import { setYamlValue } from '../../src/api';
import { AGENTS_PATH, WELL_KNOWN_AGENTS, type AgentDefinition } from '../agent-launcher/contract';
import { TYPES_PATH, type Layout } from '../documents/contract';

interface StarterType {
  name: string;
  description: string;
  tags: string[];
  layout: Layout;
  statuses?: string[];
  template?: string;
}

export const TYPES: StarterType[] = [
  {
    name: 'project',
    description: 'What this project is, and how it works.',
    tags: ['overview'],
    layout: 'directory',
  },
  {
    name: 'rfc',
    description: 'A proposal, and the decision on it.',
    tags: ['decision'],
    layout: 'status',
    statuses: ['draft', 'review', 'accepted', 'rejected', 'implemented'],
    template: 'template-00008-rfc',
  },
  {
    name: 'task',
    description: 'A long plan in phases, kept as a document. Everyday tasks come from task_from.',
    tags: ['work'],
    layout: 'status',
    statuses: ['todo', 'in-progress', 'blocked', 'done', 'cancelled'],
    template: 'template-00007-task',
  },
  {
    name: 'spec',
    description: 'How a part of the system must behave.',
    tags: ['reference'],
    layout: 'category',
  },
  {
    name: 'ai-rule',
    description: 'A standing rule for agents.',
    tags: ['agents'],
    layout: 'status',
    statuses: ['active', 'retired'],
  },
  {
    name: 'prompts',
    description: 'What a button or a tool tells an agent.',
    tags: ['agents'],
    layout: 'category',
  },
  {
    name: 'form',
    description: 'Questions whose answers go to an agent.',
    tags: ['agents'],
    layout: 'directory',
  },
  {
    name: 'template',
    description: 'What a new document starts as.',
    tags: ['authoring'],
    layout: 'category',
  },
];

const TYPES_HEAD = `# Each type keeps its documents in doc/<type>/: in a folder per status, a folder per category, or directly.
doc-type:
  template: template-00004-document
  prompt-template: template-00005-prompt
  prompt: prompts-00001-create-doc-type
  create-document-type-form: form-00002-create-document-type
  prompt-validate-fix: prompts-00007-repair-documents
`;

function typesConfig(): string {
  const entries = TYPES.map(({ name, statuses, ...rest }) => [
    name,
    {
      ...rest,
      'code-width': 5,
      ...(statuses && { statuses, 'initial-status': statuses[0] }),
      prompt: 'prompts-00002-create-doc',
      'create-document-form': 'form-00001-create-document',
    },
  ]);
  return setYamlValue(TYPES_HEAD, ['document-types'], Object.fromEntries(entries));
}

function agentsYaml(agents: readonly AgentDefinition[]): string {
  const names = agents.map(({ name }) => name).join(', ');
  return `# A button offers those agents of its profile that are installed.
instructions-dir: '\${system-temp}/vector/instructions'
agents:
${agents.map(({ name, command }) => `  ${name}: { command: "${command}" }`).join('\n')}
profiles:
  create-doc: [${names}]
  code: [${names}]
`;
}

const LANGUAGE_RULES = `# The prompts that the tools language_quality_gate and language_best_practices return, for example:
# typescript: { quality-gate: prompts-00010-typescript-checks, best-practices: none }
`;

const DASHBOARD = `label: Overview
sections:
  proposals: { title: Open proposals, doc-type: rfc, statuses: [draft, review] }
  work: { title: Open tasks, doc-type: task, statuses: [todo, in-progress, blocked] }
`;

const json = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;
const SERVERS = json({ mcpServers: { vector: { command: 'mcp-vector' } } });

/** Where each agent looks for a project's MCP servers. */
export const REGISTRATIONS: Record<string, string> = {
  '.mcp.json': SERVERS,
  '.gemini/settings.json': SERVERS,
  '.codex/config.toml': '[mcp_servers.vector]\ncommand = "mcp-vector"\n',
  'opencode.json': json({
    // OpenCode would add this itself, in the middle of someone's work.
    $schema: 'https://opencode.ai/config.json',
    mcp: { vector: { type: 'local', command: ['mcp-vector'] } },
  }),
};

const READERS: Record<string, string[]> = {
  '.mcp.json': ['claude', 'copilot'],
  '.gemini/settings.json': ['gemini'],
  '.codex/config.toml': ['codex'],
  'opencode.json': ['opencode'],
};

/** The settings of these agents, and of no other. */
export function agentSettings(
  agents: readonly AgentDefinition[] = WELL_KNOWN_AGENTS,
): Record<string, string> {
  const isRead = ([path]: [string, string]): boolean =>
    agents.some(({ name }) => READERS[path]?.includes(name));
  // With none yet, the buttons offer whichever is installed later.
  if (agents.length === 0) return { [AGENTS_PATH]: agentsYaml(WELL_KNOWN_AGENTS) };
  return {
    [AGENTS_PATH]: agentsYaml(agents),
    ...Object.fromEntries(Object.entries(REGISTRATIONS).filter(isRead)),
  };
}

export function vaultSettings(): Record<string, string> {
  return {
    [TYPES_PATH]: typesConfig(),
    '.vector/language-rules.yaml': LANGUAGE_RULES,
    '.vector/dashboards/overview.yaml': DASHBOARD,
  };
}
