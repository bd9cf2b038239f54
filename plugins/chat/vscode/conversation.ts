// Puts VS Code's chat and language models in the terms of our contract.
import * as vscode from 'vscode';
import { Editor, WorkbenchError, type PluginContext } from '../../../src/api';
import type { Model, ModelMessage, Question, Responder } from '../contract';

function messageFor(message: ModelMessage): vscode.LanguageModelChatMessage {
  const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = vscode;
  if (message.role === 'user') return Message.User(message.text);
  if (message.role === 'tool')
    return Message.User(
      message.results.map(({ id, text }) => new vscode.LanguageModelToolResultPart(id, [new Text(text)])),
    );
  const calls = (message.calls ?? []).map(
    ({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, input),
  );
  return Message.Assistant([...(message.text ? [new Text(message.text)] : []), ...calls]);
}

function modelFor(model: vscode.LanguageModelChat, cancellation: vscode.CancellationToken): Model {
  return {
    id: model.id,
    maxInputTokens: model.maxInputTokens,
    async *send(messages, tools) {
      const options = tools.length > 0 ? { tools: [...tools] } : {};
      const { stream } = await model.sendRequest(messages.map(messageFor), options, cancellation);
      for await (const part of stream) {
        if (part instanceof vscode.LanguageModelTextPart) yield part.value;
        else if (part instanceof vscode.LanguageModelToolCallPart)
          yield { id: part.callId, name: part.name, input: part.input };
      }
    },
  };
}

async function findModel(wanted: string): Promise<vscode.LanguageModelChat> {
  const models = await vscode.lm.selectChatModels();
  const found =
    models.find(({ id }) => id === wanted) ??
    models.find(({ family, name }) =>
      [family, name].some(known => known.toLowerCase() === wanted.toLowerCase()),
    );
  if (found) return found;
  throw new WorkbenchError(
    'not-found',
    `There is no model "${wanted}". Choose from: ${models.map(({ id }) => id).join(', ')}.`,
  );
}

function textOf(part: unknown): string {
  if (part instanceof vscode.ChatResponseMarkdownPart) return part.value.value;
  return part instanceof vscode.ChatResponseAnchorPart && part.title ? `[[${part.title}]]` : '';
}

function historyOf({ history }: vscode.ChatContext): Question['history'] {
  return history
    .map((turn): Question['history'][number] =>
      'prompt' in turn
        ? { role: 'user', text: turn.command ? `/${turn.command} ${turn.prompt}` : turn.prompt }
        : { role: 'assistant', text: turn.response.map(textOf).join('') },
    )
    .filter(({ text }) => text.trim());
}

export async function converse(
  ctx: PluginContext,
  responder: Responder,
  ...[request, context, stream, cancellation]: Parameters<vscode.ChatRequestHandler>
): Promise<void> {
  const uriOf = (path: string): vscode.Uri => vscode.Uri.file(ctx.use(Editor).fsPathOf(path));
  const attached = request.references.flatMap(({ value }) => {
    const uri = value instanceof vscode.Location ? value.uri : value;
    return (uri instanceof vscode.Uri && uri.scheme === 'file' && ctx.files.relative(uri.fsPath)) || [];
  });
  const stop = new AbortController();
  const listening = cancellation.onCancellationRequested(() => stop.abort());
  try {
    await responder(
      {
        prompt: request.prompt,
        history: historyOf(context),
        attached,
        signal: stop.signal,
        model: modelFor(request.model, cancellation),
        findModel: async name => modelFor(await findModel(name), cancellation),
      },
      {
        markdown: text => stream.markdown(text),
        progress: message => stream.progress(message),
        reference: path => stream.reference(uriOf(path)),
        cite: (path, label) => stream.anchor(uriOf(path), label),
      },
    );
  } finally {
    listening.dispose();
  }
}
