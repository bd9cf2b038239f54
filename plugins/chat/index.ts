import { WorkbenchError, definePlugin } from '../../src/api';
import { Chat, type ChatCommand, type Responder } from './contract';

export default definePlugin({
  activate(ctx) {
    const commands = new Map<string, ChatCommand>();
    const responders = new Set<Responder>();
    ctx.provide(Chat, {
      addResponder(responder) {
        responders.add(responder);
        return { dispose: () => responders.delete(responder) };
      },
      async responder() {
        await ctx.demand('chat');
        return [...responders].at(-1);
      },
      addCommand(command) {
        if (commands.has(command.name))
          throw new WorkbenchError('already-exists', `The chat command /${command.name} is taken.`);
        commands.set(command.name, command);
        return { dispose: () => commands.get(command.name) === command && commands.delete(command.name) };
      },
      async answer(name, prompt) {
        await ctx.demand('chat');
        const command = commands.get(name ?? '');
        if (command) return command.answer(prompt);
        const names = [...commands.keys()].map(known => `/${known}`).join(', ');
        return {
          text: names
            ? `These commands answer from this project's files, without a model: ${names}.`
            : 'No plugin that is on has a chat command.',
        };
      },
    });
  },
});
