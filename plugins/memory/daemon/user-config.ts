// The user's own file says where the daemon is and how to start it. Neither ever comes from the repository.
import { readUserConfig, setUserConfig, type Project } from '../../../src/api';
import type { Context } from '../store';

export interface DaemonConfig {
  /** Without a final slash. */
  endpoint: string;
  timeoutMs: number;
  /** A program and its arguments. */
  start: string[];
}

const DEFAULTS = { endpoint: 'http://127.0.0.1:9999', timeout: 5, start: ['mnemonic', 'start'] };

export function readDaemonConfig(project: Project): Promise<DaemonConfig> {
  return readUserConfig(project, 'memory', section => {
    const { endpoint, timeout, start }: Record<string, unknown> = { ...DEFAULTS, ...section };
    if (typeof endpoint !== 'string' || !/^https?:\/\/[^@?#]+$/.test(endpoint) || !URL.canParse(endpoint))
      throw new Error(`memory.endpoint must be an address such as ${DEFAULTS.endpoint}.`);
    if (typeof timeout !== 'number' || !(timeout > 0 && timeout <= 600))
      throw new Error('memory.timeout must be a number of seconds, up to 600.');
    if (!Array.isArray(start) || start.length === 0)
      throw new Error('memory.start must be a list of a program and its arguments.');
    return {
      endpoint: endpoint.replace(/\/+$/, ''),
      timeoutMs: Math.ceil(timeout * 1000),
      start: start.map(String),
    };
  });
}

/** Lets the editor's setting reach the command line and MCP. Undefined goes back to the default. */
export function saveEndpoint(ctx: Context, endpoint: string | undefined): Promise<void> {
  return setUserConfig(ctx, ['memory', 'endpoint'], endpoint);
}
