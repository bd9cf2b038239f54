import { AGENTS, type AgentName, type Topic } from './contract';

export interface Target {
  path: string;
  agents: AgentName[];
  /** An `import` only points to AGENTS.md: Copilot reads all of these files, and should get the text once. */
  kind: 'instructions' | 'import' | 'skill';
  /** Removal recognises it by its exact text. */
  frontmatter?: string;
}

const SKILL_FRONTMATTER = `---
name: vector-workbench
description: How to use this project's Vector Workbench tools. Use it before you find, claim, create or change tasks or other tracked items.
---

`;

export const TARGETS: readonly Target[] = [
  {
    path: '.github/instructions/vector-workbench.instructions.md',
    // Only ever removed, where an earlier version wrote it.
    agents: [],
    kind: 'instructions',
    frontmatter: "---\napplyTo: '**'\n---\n\n",
  },
  // A new CLAUDE.md would stop Claude from reading an AGENTS.md.
  { path: '.claude/rules/vector-workbench.md', agents: ['claude'], kind: 'import' },
  { path: 'AGENTS.md', agents: [...AGENTS], kind: 'instructions' },
  { path: 'GEMINI.md', agents: ['gemini'], kind: 'import' },
  {
    path: '.agents/skills/vector-workbench/SKILL.md',
    agents: ['copilot', 'codex', 'gemini', 'opencode'],
    kind: 'skill',
    frontmatter: SKILL_FRONTMATTER,
  },
  {
    path: '.claude/skills/vector-workbench/SKILL.md',
    agents: ['claude'],
    kind: 'skill',
    frontmatter: SKILL_FRONTMATTER,
  },
];

const INTRODUCTION =
  'This project uses Vector Workbench. Reach it through the MCP server `vector` (`mcp-vector`), or with the `vwb` command. ' +
  'Prefer the tools: an unattended agent may have no shell. If `vwb` is not on the PATH, the variable `VECTOR_WORKBENCH` may hold its path.';

export function contentFor({ kind, path }: Target, topics: readonly Topic[]): string {
  if (kind === 'import')
    return `\nFor Vector Workbench, follow @${'../'.repeat(path.split('/').length - 1) || './'}AGENTS.md\n\n`;
  const sections = topics.flatMap(({ title, summary, details }) => [
    `### ${title}`,
    summary,
    ...(kind === 'skill' ? [details] : []),
  ]);
  const pointer = kind === 'skill' ? [] : ['The skill `vector-workbench` lists the commands.'];
  return `\n${['## Vector Workbench', INTRODUCTION, ...sections, ...pointer].join('\n\n')}\n\n`;
}
