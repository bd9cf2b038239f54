import { WorkbenchError, isRecord } from '../../src/api';
import type { Question, Reply } from '../chat/contract';
import type { MimirServer } from '../mimir/contract';
import type { Options } from './options';

const DEFAULT_PREAMBLE = 'mimir-v2';

/** The server makes up a text for any name, so its list is asked first. */
async function preambleOf(
  server: MimirServer,
  wanted: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const list = await server.json('/api/preambles', { signal });
  const entries: unknown[] = isRecord(list) && Array.isArray(list.preambles) ? list.preambles : [];
  const names = entries.filter(isRecord).map(({ name }) => String(name));
  const name = wanted || DEFAULT_PREAMBLE;
  if (names.includes(name)) return server.text(`/api/preambles/${encodeURIComponent(name)}`, { signal });
  if (!wanted) return undefined;
  throw new WorkbenchError(
    'not-found',
    `The Mimir server has no preamble "${name}". It has: ${names.join(', ') || 'none'}.`,
  );
}

export async function answerFromServer(
  server: MimirServer,
  question: Question,
  options: Options,
  reply: Reply,
): Promise<void> {
  const { signal } = question;
  reply.progress('Asking the Mimir server…');
  const preamble = await preambleOf(server, options.preamble, signal);
  const { depth, limit, similarity } = options;
  const body = {
    // The server keeps no history, so the preamble goes with every turn.
    messages: [
      ...(preamble ? [{ role: 'system', content: preamble }] : []),
      ...question.history.map(({ role, text }) => ({ role, content: text })),
      { role: 'user', content: question.prompt },
    ],
    model: options.model || question.model.id,
    stream: true,
    enable_tools: options.maxTools > 0,
    max_tool_calls: options.maxTools || undefined,
    tool_parameters: options.search
      ? { vector_search_nodes: { depth, limit, min_similarity: similarity } }
      : undefined,
  };
  for await (const { event, data } of server.events('/v1/chat/completions', { body, signal })) {
    if (data === '[DONE]') return;
    const { error, choices } = (data ?? {}) as {
      error?: unknown;
      choices?: { delta?: { content?: unknown } }[];
    };
    if (event === 'error')
      throw new WorkbenchError('server', `The Mimir server failed: ${String(error ?? data).slice(0, 500)}`);
    const text = choices?.[0]?.delta?.content;
    if (typeof text === 'string') reply.markdown(text);
  }
  throw new WorkbenchError('server', "The Mimir server's answer broke off.");
}
