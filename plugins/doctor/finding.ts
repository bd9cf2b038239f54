import type { Problem } from '../../src/api';

export interface Finding {
  area: 'config' | 'plugins' | 'git' | 'agents' | 'mcp' | 'runs' | 'items';
  severity: 'ok' | Problem['severity'];
  message: string;
  /** How to fix it. */
  fix?: string;
  path?: string;
  line?: number;
}

export function fixFor({ path, line, rule, message }: Problem): string {
  if (message.includes('vwb agent migrate')) return 'Run "vwb agent migrate".';
  if (rule === 'bad-encoding') return `Save ${path} as UTF-8, with LF or CRLF line endings.`;
  if (rule === 'merge-conflict') return `Resolve the conflict in ${path}.`;
  return `Correct line ${line} of ${path}.`;
}
