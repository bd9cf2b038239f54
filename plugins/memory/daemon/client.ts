// HTTP to the daemon. Every way in which that can fail becomes an error that says what to do.
import { Subject } from 'rxjs';
import { WorkbenchError, codeOf, isRecord, type Project } from '../../../src/api';
import { readDaemonConfig, type DaemonConfig } from './user-config';

const MAX_ANSWER_BYTES = 32 * 2 ** 20;
const START_DAEMON = { label: 'Start Daemon', action: 'memory.start-daemon' };

export type Json = Record<string, unknown>;

interface Answer {
  status: number;
  /** Undefined unless the body is a JSON object. */
  json: Json | undefined;
  headers: Headers;
}

export function nonsense(what: string): WorkbenchError {
  return new WorkbenchError(
    'daemon-error',
    `The answer is not that of a Mnemonic daemon: ${what}. Check its address.`,
  );
}

/** Whether the daemon is at fault, and not the request. */
export const isOutage = (error: unknown): boolean => codeOf(error)?.startsWith('daemon-') ?? false;

async function jsonOf(response: Response): Promise<Json | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_ANSWER_BYTES) throw nonsense('it is over 32 MiB');
    chunks.push(chunk);
  }
  try {
    const value: unknown = JSON.parse(Buffer.concat(chunks).toString());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export class DaemonClient {
  /** The editor replaces this, to look in its SecretStorage first. */
  token = async (): Promise<string | undefined> => process.env.VECTOR_MNEMONIC_TOKEN;
  /** A request could not reach the daemon, or was turned away. */
  readonly failed$ = new Subject<void>();

  constructor(
    private readonly project: Project,
    private readonly signal: AbortSignal,
  ) {}

  config(): Promise<DaemonConfig> {
    return readDaemonConfig(this.project);
  }

  /** Throws `not-found` for a missing memory, and `no-route` if this version of the daemon lacks the route. */
  async request(method: string, route: string, body?: Json): Promise<Json> {
    const { status, json } = await this.send(method, `/api/v1${route}`, body);
    // The daemon reports an id that it does not know as a failure of its store.
    const isUnknownId =
      json?.code === 'STORE_ERROR' && method === 'GET' && /^\/(memories|raw)\/[^/?]+$/.test(route);
    if (isUnknownId || (status === 404 && json?.code === 'NOT_FOUND'))
      throw new WorkbenchError('not-found', 'The daemon has no such memory.');
    if (status === 404 && method === 'PATCH')
      throw new WorkbenchError('no-route', 'This daemon has no such route.');
    if (!json) throw nonsense(`status ${status} without JSON`);
    if (status >= 300) {
      const reason = typeof json.error === 'string' ? json.error.slice(0, 300) : `status ${status}`;
      throw new WorkbenchError('daemon-error', `The Mnemonic daemon failed: ${reason}`);
    }
    return json;
  }

  /** The daemon's `feat/vscode-extension` branch asks for the missing path. Other versions take `by-file` for an id. */
  async hasExtensionRoutes(): Promise<boolean> {
    const { status, json } = await this.send('GET', '/api/v1/memories/by-file');
    if (status !== 400 && status !== 404 && json?.code !== 'STORE_ERROR')
      throw nonsense(`status ${status} for its version`);
    return json?.code === 'MISSING_FIELD';
  }

  /** Calls a tool of the daemon's MCP server. Tools report failure only in prose, so check the effect afterwards. */
  async callTool(name: string, input: Json): Promise<void> {
    const clientInfo = { name: 'vector-workbench', version: this.project.version };
    const params = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo };
    const opened = await this.send('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params });
    const id = opened.headers.get('mcp-session-id');
    const session: Record<string, string> = id ? { 'mcp-session-id': id } : {};
    try {
      const call = { jsonrpc: '2.0', id: 2, method: 'tools/call', params: { name, arguments: input } };
      const { json } = await this.send('POST', '/mcp', call, session);
      if (!isRecord(json?.result)) throw nonsense(`its tool "${name}" gave no result`);
    } finally {
      await this.send('DELETE', '/mcp', undefined, session).catch(() => {});
    }
  }

  private async send(
    method: string,
    path: string,
    body?: Json,
    headers: Record<string, string> = {},
  ): Promise<Answer> {
    const [{ endpoint, timeoutMs }, token] = await Promise.all([this.config(), this.token()]);
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      if (token && /[^ -~]/.test(token))
        throw new WorkbenchError(
          'daemon-unauthorized',
          'The Mnemonic token has characters that no token can have. Set it again.',
        );
      const response = await fetch(endpoint + path, {
        method,
        headers: {
          'content-type': 'application/json',
          ...(token && { authorization: `Bearer ${token}` }),
          ...headers,
        },
        body: body && JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.any([timeout, this.signal]),
      });
      const json = await jsonOf(response);
      if (response.status !== 401) return { status: response.status, json, headers: response.headers };
      const advice = 'Run "Vector: Set Mnemonic Token", or set VECTOR_MNEMONIC_TOKEN.';
      throw new WorkbenchError(
        'daemon-unauthorized',
        `The Mnemonic daemon ${token ? 'refused the' : 'needs a'} token. ${advice}`,
      );
    } catch (cause) {
      if (!path.endsWith('/health')) this.failed$.next();
      if (cause instanceof WorkbenchError) throw cause;
      const daemon = `The Mnemonic daemon at ${endpoint}`;
      throw timeout.aborted
        ? new WorkbenchError('daemon-offline', `${daemon} did not answer within ${timeoutMs / 1000} s.`)
        : new WorkbenchError('daemon-offline', `${daemon} cannot be reached.`, {
            cause,
            remedy: START_DAEMON,
          });
    }
  }
}
