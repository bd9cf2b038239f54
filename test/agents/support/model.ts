// A scripted model on loopback. It records each request, and answers with the next step of its script.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { CLIS } from './clis';
import { PROTOCOLS } from './protocols';

/**
 * `say` alone ends the turn; beside an action it is narration. `write` takes an absolute path, and `tool` names one
 * of our server's. `status` answers with an HTTP error, and `hang` never answers.
 */
export interface Step {
  say?: string;
  write?: { path: string; content: string };
  shell?: string;
  tool?: string;
  input?: object;
  call?: { name: string; input: object };
  status?: number;
  hang?: boolean;
}

export interface ModelRequest {
  cli: string;
  /** The address and the body, as sent. */
  url: string;
  body;
  tools: string[];
  messages: { role: string; text: string }[];
  /** The last user message, and the tool results since. */
  prompt: string;
  results: string[];
}

export type Script = Step[] | ((request: ModelRequest) => Step[]);

function callFor(cli, { write, shell, tool, input = {}, call }: Step) {
  if (write) return cli.write(write.path, write.content);
  if (shell) return cli.shell(shell);
  return tool ? { name: cli.toolName(tool), input } : call;
}

/** Each CLI gets its own address, `urlFor(cli)`, so that one model can serve several at once. */
export async function startModel() {
  const model = {
    script: [{ say: 'Done.' }] as Script,
    /** Without the requests for a title, which offer no tools. */
    requests: [] as ModelRequest[],
    urlFor: (cli: string) => `http://127.0.0.1:${server.address().port}/${cli}`,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };

  function nextStep(request: ModelRequest): Step {
    if (request.tools.length === 0) return { say: 'A title' };
    model.requests.push(request);
    const steps = typeof model.script === 'function' ? model.script(request) : model.script;
    return steps[Math.min(request.results.length, steps.length - 1)];
  }

  const server = createServer(async (incoming, response) => {
    const { url } = incoming;
    const protocol = PROTOCOLS.find(({ path }) => path.test(url));
    const body = protocol && (await json(incoming).catch(() => undefined));
    if (!body) return response.writeHead(404).end('{}');
    const cli = url.split('/')[1];
    const { tools, messages } = protocol.read(body);
    const last = messages.findLastIndex(({ role }) => role === 'user');
    const results = messages.slice(last).flatMap(({ role, text }) => (role === 'tool' ? [text] : []));
    const step = nextStep({ cli, url, body, tools, messages, prompt: messages[last].text, results });
    if (step.hang) return;
    if (step.status) {
      const error = {
        code: step.status,
        message: 'The scripted model refuses.',
        type: 'invalid_request_error',
      };
      response.writeHead(step.status, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ error }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of protocol.write({ text: step.say, call: callFor(CLIS[cli], step) }))
      response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return model;
}
