import * as vscode from 'vscode';
import { definePlugin, messageOf } from '../../../src/api';
import { Chat } from '../contract';
import { OPEN_COMMAND, markdownOf } from '../markdown';

export default definePlugin({
  activate(ctx) {
    const respond: vscode.ChatRequestHandler = async ({ command, prompt }, _context, stream) => {
      try {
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
