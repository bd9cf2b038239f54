import { writeFile } from 'node:fs/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { Observable } from 'rxjs';
import { WorkbenchError, didYouMean, isRecord, messageOf, type ActionCall, type ActionInfo } from '../../api';
import type { ApprovalStore } from '../../core/approvals';
import { toolNameOf } from '../../core/plugins/plan';
import type { Workbench } from '../../core/workbench';
import { takeLaunchSettings } from './launch';
import { leanSet } from './lean';
import { portableSchema } from './schemas';

export interface McpOptions {
  /** Plugin ids. */
  toolsets?: string[];
  allowRun?: boolean;
  /** Offer only the actions that name it in `jobs`. */
  job?: string;
}

const JOBS = ['task', 'document', 'review'];

const INSTRUCTIONS =
  "These tools work on this project's items: its documents, tasks, review threads and lessons, all kept as plain files. " +
  'Name an item by its id or its path. Read about an item before you work on it, and change its status through the ' +
  "tools, which apply the project's rules. Where a tool runs the project's checks, use it rather than a shell.";

function toolOf(action: ActionInfo): Tool {
  // `readOnly` marks a `write` action that writes only for a deprecated argument, which clients are not shown.
  const onlyReads = action.effect === 'read' || action.input?.readOnly === true;
  return {
    name: toolNameOf(action),
    description: action.description ?? action.title,
    inputSchema: portableSchema({ type: 'object', properties: {}, ...action.input }) as Tool['inputSchema'],
    ...(onlyReads && { annotations: { readOnlyHint: true } }),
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

function checkJob(workbench: Workbench, job: string): void {
  const jobs = [...new Set(workbench.actions.list('mcp').flatMap(action => action.jobs ?? []))].sort();
  if (!jobs.includes(job))
    throw new WorkbenchError('invalid-input', `There is no job "${job}". Choose from: ${jobs.join(', ')}.`);
}

/** An agent never sees standard error, so the warnings that arise during a call follow its result. */
async function withWarnings(
  warnings$: Observable<string>,
  call: () => Promise<CallToolResult>,
): Promise<CallToolResult> {
  const warnings = new Set<string>();
  const listening = warnings$.subscribe(warning => warnings.add(warning));
  const result = await call().finally(() => listening.unsubscribe());
  for (const text of warnings) result.content.push({ type: 'text', text });
  return result;
}

/** Resolves when the client has gone and its calls have ended. */
export async function serveMcp(
  workbench: Workbench,
  approvals: ApprovalStore,
  options: McpOptions,
  warnings$: Observable<string>,
): Promise<void> {
  const launch = takeLaunchSettings(process.env);
  const { toolsets, allowRun, job = launch.job } = options;
  if (options.job !== undefined) checkJob(workbench, options.job);
  // The agent can edit the project's commands, so only those that a person saw may run.
  if (job !== undefined && !allowRun) approvals.limitRunsTo(launch.approved);
  checkToolsets(workbench, toolsets ?? []);
  const { actions } = workbench;
  const { version } = workbench.host.project;
  const server = new Server(
    { name: 'vector', version },
    { capabilities: { tools: { listChanged: true } }, instructions: INSTRUCTIONS },
  );
  const underWay = new Set<Promise<unknown>>();

  function isOffered(action: ActionInfo): boolean {
    if (toolsets && !toolsets.includes(action.plugin)) return false;
    const servesJob = job !== undefined && Boolean(action.jobs?.includes(job));
    if (action.effect === 'run' && !allowRun) return servesJob && launch.approved.length > 0;
    return job === undefined || servesJob || launch.tools.includes(toolNameOf(action));
  }

  async function listTools(): Promise<{ tools: Tool[] }> {
    const tools = (await offered()).map(toolOf);
    // The launch may be over, and its file gone.
    if (launch.readyFile) await writeFile(launch.readyFile, 'ready', { flag: 'r+' }).catch(() => {});
    return { tools };
  }

  async function offered(): Promise<ActionInfo[]> {
    // No watcher runs here, and an agent may have edited anything since its last call.
    await workbench.refresh();
    const all = actions.list('mcp').filter(isOffered);
    if (job === undefined || launch.tools.length === 0) return all;
    // A job's writing tools, and the reading ones that every job has, never give way to those that a prompt names.
    const isCommon = (own: readonly string[]): boolean => JOBS.every(name => own.includes(name));
    const isNeeded = ({ effect, jobs: own = [] }: ActionInfo): boolean =>
      effect === 'run' || (own.includes(job) && (effect === 'write' || isCommon(own)));
    const candidates = all.map(action => ({ tool: toolOf(action), isNeeded: isNeeded(action) }));
    const kept = leanSet(candidates, launch.tools);
    return all.filter(action => kept.has(toolNameOf(action)));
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

  server.setRequestHandler(ListToolsRequestSchema, () => track(listTools()));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    track(
      withWarnings(warnings$, () =>
        callTool(params.name, params.arguments ?? {}, { surface: 'mcp', signal }),
      ),
    ),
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
