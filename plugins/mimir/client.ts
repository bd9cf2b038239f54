import { WorkbenchError, isRecord, messageOf, type PluginContext } from '../../src/api';
import { TOKEN_VARIABLE, type Connection } from './connection';
import type { MimirServer, ServerEvent, ServerRequest } from './contract';

const TIMEOUT_MS = 30_000;
const MAX_BODY_BYTES = 1024 * 1024;
const MAX_REPLY_LENGTH = 16 * 1024 * 1024;
const CODES: Record<number, string> = {
  400: 'refused',
  401: 'unauthorized',
  403: 'unauthorized',
  404: 'not-found',
};

function parsedOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function refusal(status: number, reply: unknown): WorkbenchError {
  const { error, details } = isRecord(reply) ? reply : ({} as Record<string, unknown>);
  const said = [isRecord(error) ? error.message : error, details]
    .filter(part => typeof part === 'string')
    .join(': ');
  const code = CODES[status] ?? 'server';
  const advice = code === 'unauthorized' ? ` Set its token in the editor, or in ${TOKEN_VARIABLE}.` : '';
  return new WorkbenchError(
    code,
    `The Mimir server answered ${status}${said && ` (${said.slice(0, 500)})`}.${advice}`,
  );
}

const tooLarge = (): WorkbenchError =>
  new WorkbenchError('too-large', "The Mimir server's reply is over 16 MiB.");

async function gathered(pieces: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const piece of pieces) if ((text += piece).length > MAX_REPLY_LENGTH) throw tooLarge();
  return text;
}

async function* decoded({ body }: Response): AsyncGenerator<string> {
  if (body) yield* body.pipeThrough(new TextDecoderStream());
}

export class Client implements MimirServer {
  constructor(
    private readonly ctx: PluginContext,
    private readonly connection: Connection,
  ) {}

  address(): Promise<string | undefined> {
    return this.connection.address();
  }

  requireAddress(): Promise<string> {
    return this.connection.requireAddress();
  }

  setToken(token: string | undefined): Promise<void> {
    return this.connection.setToken(token);
  }

  text(path: string, request: ServerRequest = {}): Promise<string> {
    return gathered(this.reply(path, request));
  }

  async json(path: string, request?: ServerRequest): Promise<unknown> {
    const reply = parsedOrText(await this.text(path, request));
    if (typeof reply === 'string')
      throw new WorkbenchError('server', `${await this.address()} does not answer as a Mimir server does.`);
    return reply;
  }

  async *events(path: string, request: ServerRequest = {}): AsyncGenerator<ServerEvent> {
    const { createParser } = await import('eventsource-parser');
    const ready: ServerEvent[] = [];
    const parser = createParser({
      onEvent: ({ event = 'message', data }) => ready.push({ event, data: parsedOrText(data) }),
    });
    let unparsed = 0;
    for await (const piece of this.reply(path, { ...request, isSlow: true })) {
      parser.feed(piece);
      unparsed = ready.length > 0 ? 0 : unparsed + piece.length;
      if (unparsed > MAX_REPLY_LENGTH) throw tooLarge();
      yield* ready.splice(0);
    }
  }

  private async *reply(
    path: string,
    { method, body, signal, isSlow }: ServerRequest,
  ): AsyncGenerator<string> {
    if (!this.ctx.project.isTrusted())
      throw new WorkbenchError(
        'untrusted',
        'Nothing goes to a server in Restricted Mode. Trust this workspace first.',
      );
    const address = await this.requireAddress();
    const json = body === undefined ? undefined : JSON.stringify(body);
    if (json && Buffer.byteLength(json) > MAX_BODY_BYTES)
      throw new WorkbenchError(
        'too-large',
        'A Mimir server takes at most 1 MB in a request. Shorten the prompts.',
      );
    const token = await this.connection.token(address);
    // An invalid header would be quoted in the error.
    if (token && /[^ -~]/.test(token))
      throw new WorkbenchError(
        'unauthorized',
        'The token holds a character that no token can. Set it again.',
      );
    const done = new AbortController();
    const stop = AbortSignal.any([this.ctx.signal, ...(signal ? [signal] : [])]);
    const limit = isSlow
      ? undefined
      : setTimeout(() => done.abort(new Error('no answer in time')), TIMEOUT_MS);
    try {
      const response = await fetch(address + path, {
        method: method ?? (json ? 'POST' : 'GET'),
        body: json,
        headers: {
          ...(json && { 'content-type': 'application/json' }),
          ...(token && { authorization: `Bearer ${token}` }),
        },
        // Only the address that the user set may see their work.
        redirect: 'manual',
        signal: AbortSignal.any([stop, done.signal]),
      });
      if (!response.ok) throw refusal(response.status, parsedOrText(await gathered(decoded(response))));
      yield* decoded(response);
    } catch (error) {
      if (error instanceof WorkbenchError) throw error;
      if (stop.aborted) throw new WorkbenchError('cancelled', 'Cancelled.');
      const cause = messageOf((error as Error).cause ?? error) || messageOf(error);
      throw new WorkbenchError('unreachable', `The Mimir server at ${address} cannot be reached: ${cause}.`);
    } finally {
      clearTimeout(limit);
      done.abort();
    }
  }
}
