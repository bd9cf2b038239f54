import { token } from '../../src/api';

export interface ServerRequest {
  /** The default is POST with a body, and GET without. */
  method?: 'GET' | 'POST';
  /** Sent as JSON. */
  body?: unknown;
  signal?: AbortSignal;
  /** A model is behind it, so the usual 30 s limit does not apply. */
  isSlow?: boolean;
}

export interface ServerEvent {
  /** `message` where the server names none. */
  event: string;
  /** Parsed if it is JSON. */
  data: unknown;
}

/**
 * Paths start at the server's root. Error codes: `no-server`, `unreachable`, `unauthorized`, `not-found`,
 * `refused` (400), `too-large`, `server`, `cancelled`, `untrusted`.
 */
export interface MimirServer {
  /** From the user's own settings, never from the repository. There is no default. */
  address(): Promise<string | undefined>;
  requireAddress(): Promise<string>;
  text(path: string, request?: ServerRequest): Promise<string>;
  json(path: string, request?: ServerRequest): Promise<unknown>;
  /** Server-sent events. Leaving the loop closes the connection. */
  events(path: string, request?: ServerRequest): AsyncIterable<ServerEvent>;
  /** Kept in the editor's secret storage for the current address alone. Undefined forgets it. */
  setToken(token: string | undefined): Promise<void>;
}

export const Mimir = token<MimirServer>('mimir');
