import { WorkbenchError, definePlugin } from '../../src/api';
import { Chat, type ChatCommand } from './contract';

export default definePlugin({
  activate(ctx) {
    const commands = new Map<string, ChatCommand>();
    ctx.provide(Chat, {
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
            ? `I answer from this project's files, without a model. Use one of: ${names}.`
            : 'No plugin that is on has a chat command.',
        };
      },
    });
  },
});
