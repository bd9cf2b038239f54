import { WorkbenchError, type PluginContext } from '../../src/api';
import type { Question, Reply } from '../chat/contract';
import { Mimir } from '../mimir/contract';
import { answerLocally } from './local';
import { withFlags, withoutFlags, type Options } from './options';
import { answerFromServer } from './server';

export async function answer(
  ctx: PluginContext,
  settings: Options,
  asked: Question,
  reply: Reply,
): Promise<void> {
  const options = withFlags(settings, asked.prompt);
  const question = {
    ...asked,
    prompt: withoutFlags(asked.prompt),
    history: asked.history.map(turn =>
      turn.role === 'user' ? { ...turn, text: withoutFlags(turn.text) } : turn,
    ),
  };
  if (!question.prompt) throw new WorkbenchError('invalid-input', 'Add a question to the flags.');
  const server = ctx.useOptional(Mimir);
  if (server && (await server.address())) return answerFromServer(server, question, options, reply);
  return answerLocally(ctx, question, options, reply);
}
