import { WorkbenchError, messageOf, type PluginContext } from '../../src/api';
import type { ModelTool, ToolCall } from '../chat/contract';
import { contentOf } from './context';

const READ_ITEM: ModelTool = {
  name: 'read_item',
  description: 'Read a document, task or any other item in full.',
  inputSchema: { type: 'object', required: ['id'], properties: { id: { type: 'string' } } },
};

/** What MCP offers agents, less everything that writes or runs. */
export class Tools {
  readonly offered: ModelTool[] = [READ_ITEM];
  private readonly actionIds = new Map<string, string>();

  constructor(
    private readonly ctx: PluginContext,
    private readonly signal: AbortSignal,
    private readonly onRead: (path: string) => void,
  ) {
    for (const { id, tool, title, description, effect, surfaces, input } of ctx.actions.list()) {
      const name = tool ?? id.replace(/[.-]/g, '_');
      if (effect !== 'read' || !surfaces.includes('mcp') || name === READ_ITEM.name) continue;
      this.actionIds.set(name, id);
      this.offered.push({
        name,
        description: description ?? title,
        inputSchema: input ?? { type: 'object', properties: {} },
      });
    }
  }

  /** A failure is told to the model, which may then try something else. */
  async call({ name, input }: ToolCall): Promise<string> {
    try {
      if (name === READ_ITEM.name) return await this.read(String((input as { id?: unknown }).id));
      const id = this.actionIds.get(name);
      if (!id) throw new WorkbenchError('unknown-action', 'There is no such tool here.');
      const result = await this.ctx.actions.run(id, input, { surface: 'mcp', signal: this.signal });
      return typeof result === 'string' ? result : JSON.stringify(result ?? null);
    } catch (error) {
      return `${name} failed: ${messageOf(error)}`;
    }
  }

  /** Items only, so that text in a document cannot have just any file sent to a model. */
  private async read(id: string): Promise<string> {
    const item = (await this.ctx.catalog.resolve(id))?.item;
    if (!item) throw new WorkbenchError('not-found', `There is no item "${id}".`);
    this.onRead(item.path);
    return contentOf(this.ctx, item);
  }
}
