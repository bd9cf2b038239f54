import * as vscode from 'vscode';
import { Editor, WorkbenchError, definePlugin, type PluginContext } from '../../../src/api';
import { AgentLauncher, type Variables } from '../contract';
import { TerminalSlot } from '../terminals';
import { EditorTerminals } from './editor-terminals';

/** Asks for a prompt document and for each of its variables. */
async function runAgent(ctx: PluginContext): Promise<void> {
  const launcher = ctx.use(AgentLauncher);
  const prompts = (await ctx.catalog.list()).filter(({ id }) => /^prompts?-/.test(id));
  if (prompts.length === 0)
    throw new WorkbenchError(
      'no-prompt',
      'This project has no documents of the type "prompts". Write one first.',
    );
  const choices = prompts.map(item => ({ label: item.title, description: item.id, value: item }));
  const item = await ctx.ui.pick('Run Agent: choose a prompt', choices);
  if (!item) return;
  const prompt = { id: item.id };
  const variables: Variables = {};
  for (const name of (await launcher.resolvePrompt({ prompt })).unresolved) {
    const value = await ctx.ui.input(`${item.title}: ${name}`);
    if (value === undefined) return;
    variables[name] = value;
  }
  await launcher.launch({ prompt, variables, title: item.title });
}

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    ctx.own(ctx.use(TerminalSlot).fill(new EditorTerminals(editor.fsPathOf(''))));
    ctx.own(editor.command('runAgent', () => runAgent(ctx)));
    ctx.own(vscode.workspace.onDidGrantWorkspaceTrust(() => ctx.pages.refresh()));
  },
});
