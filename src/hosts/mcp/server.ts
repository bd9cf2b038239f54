import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { WorkbenchError, didYouMean, isRecord, messageOf, type ActionCall, type ActionInfo } from '../../api';
import { toolNameOf } from '../../core/plugins/plan';
import type { Workbench } from '../../core/workbench';

export interface McpOptions {
  /** Plugin ids. */
  toolsets?: string[];
  allowRun?: boolean;
}

function toolOf(action: ActionInfo): Tool {
  return {
    name: toolNameOf(action),
    description: action.description ?? action.title,
    inputSchema: (action.input ?? { type: 'object', properties: {} }) as Tool['inputSchema'],
    ...(action.effect === 'read' && { annotations: { readOnlyHint: true } }),
  };
}

/** Any tool takes `root_dir`, but only to name this server's own project. */
function withoutRootDir(
  workbench: Workbench,
  action: ActionInfo,
  args: Record<string, unknown>,
): Record<string, unknown> {
  const { root_dir: rootDir, ...input } = args;
  const paths = workbench.paths;
  if (typeof rootDir === 'string' && paths.real(rootDir) !== paths.root) {
    const reason = `This server works only in ${paths.root}. Leave root_dir out, or start a server in the other project.`;
    throw new WorkbenchError('outside-project', reason);
  }
  return isRecord(action.input?.properties) && 'root_dir' in action.input.properties ? args : input;
}

/** Agents often send null for an argument that they mean to leave out. */
function withoutIdleNulls({ input }: ActionInfo, args: Record<string, unknown>): Record<string, unknown> {
  const properties = (input?.properties ?? {}) as Record<string, { type?: unknown } | undefined>;
  const takesNull = (name: string): boolean => [properties[name]?.type].flat().includes('null');
  return Object.fromEntries(
    Object.entries(args).filter(([name, value]) => value !== null || takesNull(name)),
  );
}

function checkToolsets(workbench: Workbench, toolsets: readonly string[]): void {
  const ids = workbench.plugins.statuses().map(({ id }) => id);
  const unknown = toolsets.find(id => !ids.includes(id));
  if (unknown !== undefined) {
    throw new WorkbenchError(
      'invalid-input',
      `--toolsets takes plugin ids, and there is no "${unknown}".${didYouMean(unknown, ids)}`,
    );
  }
}

/** Resolves when the client has gone and its calls have ended. */
export async function serveMcp(workbench: Workbench, { toolsets, allowRun }: McpOptions): Promise<void> {
  checkToolsets(workbench, toolsets ?? []);
  const { actions } = workbench;
  const { version } = workbench.host.project;
  const server = new Server({ name: 'vector', version }, { capabilities: { tools: { listChanged: true } } });
  const underWay = new Set<Promise<unknown>>();

  async function offered(): Promise<ActionInfo[]> {
    // No watcher runs here, and an agent may have edited anything since its last call.
    await workbench.refresh();
    return actions
      .list('mcp')
      .filter(({ effect, plugin }) => (allowRun || effect !== 'run') && (toolsets?.includes(plugin) ?? true));
  }

  async function callTool(
    name: string,
    args: Record<string, unknown>,
    call: Partial<ActionCall>,
  ): Promise<CallToolResult> {
    try {
      const tools = await offered();
      const action = tools.find(candidate => toolNameOf(candidate) === name);
      if (!action)
        throw new WorkbenchError(
          'unknown-action',
          `There is no such tool here.${didYouMean(name, tools.map(toolNameOf))}`,
        );
      const result = await actions.run(
        action.id,
        withoutRootDir(workbench, action, withoutIdleNulls(action, args)),
        call,
      );
      return {
        content: [
          { type: 'text', text: typeof result === 'string' ? result : JSON.stringify(result ?? null) },
        ],
      };
    } catch (error) {
      return { isError: true, content: [{ type: 'text', text: `${name} failed: ${messageOf(error)}` }] };
    }
  }

  function track<T>(request: Promise<T>): Promise<T> {
    underWay.add(request);
    return request.finally(() => underWay.delete(request));
  }

  server.setRequestHandler(ListToolsRequestSchema, () =>
    track(offered().then(tools => ({ tools: tools.map(toolOf) }))),
  );
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    track(callTool(params.name, params.arguments ?? {}, { surface: 'mcp', signal })),
  );
  const announcing = workbench.events.plugins$.subscribe(
    () => void server.sendToolListChanged().catch(() => {}),
  );
  const inputEnded = new Promise(resolve => process.stdin.once('end', resolve).once('close', resolve));
  await server.connect(new StdioServerTransport());
  await inputEnded;
  await new Promise(setImmediate);
  await Promise.allSettled(underWay);
  announcing.unsubscribe();
}
