import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Editor, definePlugin, messageOf, touches, type PluginContext } from '../../../src/api';
import { AGENTS, Guidance, type GuidanceResult } from '../contract';
import { TARGETS } from '../targets';

const SETTING = 'vectorWorkbench.ai.enabled';
const OFFERED_KEY = 'guidance.offered';

const isEnabled = (): boolean => vscode.workspace.getConfiguration().get(SETTING, true);

function provideMcpServer(ctx: PluginContext, changed: vscode.Event<void>): void {
  const { root, installFolder, version } = ctx.project;
  const args = [join(installFolder, 'bin', 'mcp-vector.cjs'), '--root', root];
  function provideMcpServerDefinitions(): vscode.McpServerDefinition[] {
    // On the desktop the editor's Node is Electron, which acts as Node only when told to.
    const env = { ELECTRON_RUN_AS_NODE: '1' };
    // A newer VS Code prefers the `vector` of .mcp.json to one of ours by that name, and then lacks `mcp-vector`.
    const name = existsSync(join(root, '.mcp.json')) ? 'vector-workbench' : 'vector';
    const server = new vscode.McpStdioServerDefinition(name, process.execPath, args, env, version);
    server.cwd = vscode.Uri.file(root);
    return isEnabled() ? [server] : [];
  }
  try {
    const provider = { provideMcpServerDefinitions, onDidChangeMcpServerDefinitions: changed };
    ctx.own(vscode.lm.registerMcpServerDefinitionProvider('vectorWorkbench.mcp', provider));
  } catch (error) {
    // Forks of VS Code may lack the API, whatever version they report.
    ctx.log.info(`This editor takes no MCP server from an extension: ${messageOf(error)}`);
  }
}

export default definePlugin({
  activate(ctx) {
    const editor = ctx.use(Editor);
    const guidance = ctx.use(Guidance);

    function tell(verb: string, { changed, kept }: GuidanceResult): void {
      ctx.ui.notify(
        'info',
        `Agent guidance was ${verb} ${changed.length} ${changed.length === 1 ? 'file' : 'files'}.`,
      );
      if (kept.length > 0)
        ctx.ui.notify('warning', `Left alone, since the text there is not ours: ${kept.join(', ')}.`);
    }

    async function write(): Promise<void> {
      const items = AGENTS.map(agent => ({
        label: agent,
        picked: true,
        description: TARGETS.flatMap(({ agents, path }) => (agents.includes(agent) ? [path] : [])).join(', '),
      }));
      const title = 'Write instructions and a skill for these agents';
      const picked = await vscode.window.showQuickPick(items, { title, canPickMany: true });
      if (picked?.length) tell('written to', await guidance.install(picked.map(({ label }) => label)));
    }

    async function offer(): Promise<void> {
      if (!isEnabled() || !ctx.project.isTrusted() || !(await guidance.isMissing())) return;
      await editor.state.update(OFFERED_KEY, true);
      const message =
        'Teach coding agents to use Vector Workbench in this project? This adds short instructions and a skill.';
      if ((await vscode.window.showInformationMessage(message, 'Choose Agents…', 'No')) === 'Choose Agents…')
        await write();
    }

    // Only the act of switching off removes anything. Opening a project with the setting off leaves the team's files alone.
    async function followSetting(): Promise<void> {
      changed.fire();
      if (isEnabled()) return offer();
      const result = await guidance.remove();
      if (result.changed.length + result.kept.length > 0) tell('removed from', result);
    }

    const changed = ctx.own(new vscode.EventEmitter<void>());
    provideMcpServer(ctx, changed.event);
    ctx.events.files$.subscribe(change => touches(change, '.mcp.json') && changed.fire());
    ctx.own(editor.command('guidance.write', write));
    ctx.own(editor.command('guidance.erase', async () => tell('removed from', await guidance.remove())));
    ctx.own(
      vscode.workspace.onDidChangeConfiguration(
        event => event.affectsConfiguration(SETTING) && followSetting().catch(editor.showError),
      ),
    );
    if (!editor.state.get(OFFERED_KEY)) offer().catch(error => ctx.log.warn(messageOf(error)));
  },
});
