// A loopback stand-in for the Mnemonic daemon, written from a description of its wire format. It keeps the quirks that a
// client must cope with: null lists, late encoding under a new id, ignored filters and routes that only some versions have.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';

export type Variant = 'release' | 'main' | 'branch';

const SALIENCE = { insight: 0.9, decision: 0.85, error: 0.8, learning: 0.8 };
const NOT_FOUND = [404, { error: 'memory not found', code: 'NOT_FOUND' }];
const STORE_ERROR = [500, { error: 'failed to retrieve memory', code: 'STORE_ERROR' }];
const missing = field => [400, { error: `${field} is required`, code: 'MISSING_FIELD' }];
const orNull = list => (list.length > 0 ? list : null);
const wordsOf = content =>
  content
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(word => word.length > 2);

export class StandInDaemon {
  memories = [];
  raws = [];
  patterns = [];
  feedback = [];
  /** `METHOD /path` of each request. */
  requests: string[] = [];
  token: string | undefined;
  /** `hang` never answers, `drop` cuts each connection, and anything else is sent as the body. */
  fault: string | undefined;
  isEncoding = true;
  readonly server = createServer(async (request, response) =>
    this.serve(request, await text(request), response),
  );
  readonly sockets = new WebSocketServer({
    server: this.server,
    path: '/ws',
    verifyClient: () => this.fault === undefined,
  });

  constructor(public variant: Variant) {}

  static async start(variant: Variant) {
    const daemon = new StandInDaemon(variant);
    await once(daemon.server.listen(0, '127.0.0.1'), 'listening');
    return daemon;
  }

  get url() {
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  /** Points the user's own config file here. Call it before any project uses the daemon. */
  configure({ XDG_CONFIG_HOME }, more = {}) {
    const folder = join(XDG_CONFIG_HOME, 'vector-workbench');
    mkdirSync(folder, { recursive: true });
    const memory = { endpoint: this.url, start: [process.execPath, '-e', 'process.exit(3)'], ...more };
    const lines = Object.entries(memory).map(([key, value]) => `  ${key}: ${JSON.stringify(value)}\n`);
    writeFileSync(join(folder, 'config.yaml'), `memory:\n${lines.join('')}`);
  }

  /** Keeps the port, so that nothing else can come to listen on it. */
  goDown() {
    this.fault = 'drop';
    for (const socket of this.sockets.clients) socket.terminate();
  }

  async stop() {
    this.goDown();
    this.server.closeAllConnections();
    await new Promise(resolve => this.server.close(resolve));
  }

  emit(type, payload = {}) {
    const frame = JSON.stringify({ type, timestamp: new Date().toISOString(), payload });
    for (const socket of this.sockets.clients) socket.send(frame);
  }

  encode({ id: raw_id = randomUUID(), content, type = 'general', project = 'project', ...rest }) {
    if (this.memories.some(other => other.content === content && other.project === project)) return undefined;
    const time = new Date(Date.now() + this.memories.length).toISOString().replace('Z', '123456+00:00');
    const memory = {
      ...{ id: randomUUID(), raw_id, type, content, project, summary: content.slice(0, 80), state: 'active' },
      ...{ concepts: orNull([...new Set(wordsOf(content))]), salience: SALIENCE[type] ?? 0.7 },
      ...{
        timestamp: time,
        created_at: time,
        last_accessed: '0001-01-01T00:00:00Z',
        embedding: [0.1, 0.2],
        ...rest,
      },
    };
    this.memories.unshift(memory);
    this.emit('memory_encoded', { memory_id: memory.id, raw_id });
    return memory;
  }

  private serve(request, body, response) {
    const url = new URL(request.url, this.url);
    const route = `${request.method} ${url.pathname.replace('/api/v1', '')}`;
    this.requests.push(route);
    if (this.fault === 'hang') return;
    if (this.fault === 'drop') return request.socket.destroy();
    if (this.fault !== undefined) return response.end(this.fault);
    if (
      this.token &&
      url.pathname.startsWith('/api/') &&
      request.headers.authorization !== `Bearer ${this.token}`
    )
      return response.writeHead(401, { 'content-type': 'text/plain' }).end('{"error":"unauthorized"}');
    const input = body ? JSON.parse(body) : {};
    const answer =
      url.pathname === '/mcp' ? this.mcp(request, input) : this.rest(route, url.searchParams, input);
    if (!answer) return response.writeHead(404, { 'content-type': 'text/plain' }).end('404 page not found\n');
    response
      .writeHead(answer[0], { 'content-type': 'application/json', ...answer[2] })
      .end(JSON.stringify(answer[1]));
  }

  private rest(route, params, input) {
    switch (route) {
      case 'GET /health':
        return [200, { status: 'ok', version: '0.36.0', memory_count: this.memories.length }];
      case 'POST /memories': {
        if (!input.content) return missing('content');
        const raw = { id: randomUUID(), content: input.content, type: input.type, project: input.project };
        this.raws.push(raw);
        if (this.isEncoding) setImmediate(() => this.encode(raw));
        return [201, { id: raw.id, source: input.source }];
      }
      case 'GET /memories': {
        const [offset, limit] = [Number(params.get('offset')), Number(params.get('limit') ?? 50)];
        const inState = this.memories.filter(({ state }) => state === (params.get('state') ?? 'active'));
        return [
          200,
          { memories: orNull(inState.slice(offset, offset + limit).filter(({ summary }) => summary)) },
        ];
      }
      case 'POST /query':
        return input.query ? this.query(input) : missing('query');
      case 'POST /feedback':
        this.feedback.push(input);
        return [200, { status: 'ok', adjustments: 1 }];
      case 'GET /patterns':
        return [
          200,
          { patterns: orNull(this.patterns.filter(({ project }) => project === params.get('project'))) },
        ];
    }
    if (route === 'GET /memories/by-file' && this.variant === 'branch') {
      if (!params.get('path')) return missing('path');
      const concepts = wordsOf(params.get('path').replace(/\.\w+$/, '')).filter(word => word !== 'src');
      const matches = memory =>
        memory.concepts?.some(own => concepts.some(concept => own.startsWith(concept)));
      return [200, { file_results: orNull(this.memories.filter(matches)) }];
    }
    const [, method, collection, id, suffix = ''] =
      /^(\w+) \/(memories|raw)\/([^/]+)(\/\w+)?$/.exec(route) ?? [];
    if (collection === 'raw') {
      const raw = this.raws.find(each => each.id === id);
      return raw ? [200, { raw_memory: { ...raw, initial_salience: 0.7 } }] : NOT_FOUND;
    }
    const memory = this.memories.find(each => each.id === id);
    const handlers = {
      GET: () => ({ memory }),
      'GET/context': () => ({ memory, resolution: { gist: 'A gist', narrative: 'A narrative' } }),
      ...(this.variant === 'main' && {
        PATCH: () => (Object.assign(memory, input), { status: 'updated', id }),
      }),
      ...(this.variant === 'branch' && {
        'POST/amend': () => (this.amend(memory, input), { status: 'amended', memory_id: id }),
        'POST/archive': () => ((memory.state = 'archived'), { status: 'archived', memory_id: id }),
      }),
    };
    const handle = handlers[method + suffix];
    return handle && (memory ? [200, handle()] : STORE_ERROR);
  }

  private amend(memory, { corrected_content: content }) {
    Object.assign(memory, { content, summary: content.slice(0, 120), concepts: null });
    this.emit('memory_amended', { memory_id: memory.id });
  }

  private query({ query, limit = 7, project, type }) {
    const wanted = query
      .toLowerCase()
      .split(/\s+/)
      .map(word => word.replace(/\W/g, ''))
      .filter(Boolean);
    const scoreOf = ({ content }) =>
      wanted.filter(word => wordsOf(content).some(own => own.startsWith(word))).length;
    const passes = memory =>
      this.variant !== 'branch' || (memory.project === project && (!type || memory.type === type));
    const hits = this.memories
      .map(memory => ({ memory, score: scoreOf(memory) }))
      .filter(({ memory, score }) => score > 0 && passes(memory))
      .sort((a, b) => b.score - a.score);
    for (const { memory } of hits.slice(0, limit)) memory.access_count = (memory.access_count ?? 0) + 1;
    this.emit('query_executed', { query_text: query });
    return [200, { query_id: `query:${query}`, memories: orNull(hits.slice(0, limit)) }];
  }

  private mcp({ method: verb, headers }, { id, method, params }) {
    if (verb === 'DELETE') return [200, {}];
    if (method === 'initialize')
      return [200, { jsonrpc: '2.0', id, result: {} }, { 'mcp-session-id': 'one' }];
    if (headers['mcp-session-id'] !== 'one') return [200, { jsonrpc: '2.0', id, error: { code: -32600 } }];
    const memory = this.memories.find(each => each.id === params.arguments.memory_id && !each.isStuck);
    if (memory && params.name === 'forget') memory.state = 'archived';
    if (memory && params.name === 'amend') this.amend(memory, params.arguments);
    return [
      200,
      { jsonrpc: '2.0', id, result: { content: [{ type: 'text', text: memory ? 'Done' : 'Failed' }] } },
    ];
  }
}
