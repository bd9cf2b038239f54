import * as vscode from 'vscode';
import { definePlugin, messageOf } from '../../../src/api';
import { Chat } from '../contract';
import { OPEN_COMMAND, markdownOf } from '../markdown';

export default definePlugin({
  activate(ctx) {
    const respond: vscode.ChatRequestHandler = async (request, context, stream, cancellation) => {
      const { command, prompt } = request;
      try {
        const responder = !command && prompt.trim() && (await ctx.use(Chat).responder());
        if (responder) {
          const { converse } = await import('./conversation');
          await converse(ctx, responder, request, context, stream, cancellation);
          return {};
        }
        const answer = await ctx.use(Chat).answer(command, prompt);
        const markdown = new vscode.MarkdownString(markdownOf(answer));
        markdown.isTrusted = { enabledCommands: [OPEN_COMMAND] };
        stream.markdown(markdown);
        const { button } = answer;
        if (button)
          stream.button({
            title: button.label,
            command: `vectorWorkbench.${button.command}`,
            arguments: [button.argument],
          });
        return {};
      } catch (error) {
        if (cancellation.isCancellationRequested) return {};
        return { errorDetails: { message: messageOf(error) } };
      }
    };
    try {
      const participant = ctx.own(vscode.chat.createChatParticipant('vectorWorkbench.chat', respond));
      participant.iconPath = new vscode.ThemeIcon('checklist');
    } catch (error) {
      // Forks of VS Code may lack the API, whatever version they report.
      ctx.log.info(`This editor takes no chat participant: ${messageOf(error)}`);
    }
  },
});
