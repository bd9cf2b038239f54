// The three model APIs that the agents speak. Each reads a request into `{messages, tools}`, where a message is
// `{role: 'system' | 'user' | 'assistant' | 'tool', text}`, and writes a reply of `{text?, call?}` as events.
import { randomUUID } from 'node:crypto';

const textOf = content =>
  typeof content === 'string' ? content : (content ?? []).map(part => part.text ?? '').join('\n');

const responses = {
  path: /\/responses\b/,
  read: body => ({
    tools: (body.tools ?? []).flatMap(tool =>
      tool.type === 'namespace' ? tool.tools.map(({ name }) => `${tool.name}.${name}`) : [tool.name],
    ),
    messages: body.input.flatMap(item => {
      if (item.type === 'function_call_output') return [{ role: 'tool', text: textOf(item.output) }];
      if (!item.role) return [];
      return [{ role: item.role === 'developer' ? 'system' : item.role, text: textOf(item.content) }];
    }),
  }),
  write({ text, call }) {
    const id = randomUUID();
    const [name, namespace] = call?.name.split('.').reverse() ?? [];
    const items = [
      text && {
        type: 'message',
        id: `msg_${id}`,
        role: 'assistant',
        content: [{ type: 'output_text', text }],
      },
      call && { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(call.input) },
    ];
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return [
      { type: 'response.created', response: { id } },
      ...items.filter(Boolean).map(item => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ];
  },
};

const chatCompletions = {
  path: /\/chat\/completions$/,
  read: body => ({
    tools: (body.tools ?? []).map(tool => tool.function?.name ?? tool.custom?.name),
    messages: body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  }),
  write({ text, call }) {
    const id = randomUUID();
    const chunk = (choice, rest = {}) => ({
      id,
      object: 'chat.completion.chunk',
      model: 'scripted',
      choices: [{ index: 0, ...choice }],
      ...rest,
    });
    const calls = call && [
      {
        index: 0,
        id,
        type: 'function',
        function: { name: call.name, arguments: JSON.stringify(call.input) },
      },
    ];
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    return [
      chunk({ delta: { role: 'assistant', content: text, tool_calls: calls } }),
      chunk({ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }, { usage }),
      '[DONE]',
    ];
  },
};

const gemini = {
  path: /:streamGenerateContent/,
  read: body => ({
    tools: (body.tools ?? []).flatMap(tool => (tool.functionDeclarations ?? []).map(({ name }) => name)),
    messages: [
      { role: 'system', text: textOf(body.systemInstruction?.parts) },
      ...body.contents.flatMap(({ role, parts }) => {
        const results = parts
          .filter(part => part.functionResponse)
          .map(part => part.functionResponse.response);
        return results.length > 0
          ? results.map(result => ({ role: 'tool', text: result.output ?? JSON.stringify(result) }))
          : [{ role: role === 'model' ? 'assistant' : role, text: textOf(parts) }];
      }),
    ],
  }),
  write({ text, call }) {
    const parts = [
      text !== undefined && { text },
      call && { functionCall: { name: call.name, args: call.input } },
    ];
    return [
      {
        candidates: [{ content: { role: 'model', parts: parts.filter(Boolean) }, finishReason: 'STOP' }],
        usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
      },
    ];
  },
};

export const PROTOCOLS = [responses, chatCompletions, gemini];
