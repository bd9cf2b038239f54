// Translates the Agent Client Protocol's messages into ours.
import { resolve } from 'node:path';
import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { PermissionRequest, Step, StepKind, Turn } from '../contract';
import { recordOf, textOf, type Transcript } from './transcript';

const KINDS: Record<string, StepKind> = {
  read: 'read',
  search: 'read',
  edit: 'edit',
  delete: 'edit',
  move: 'edit',
  execute: 'execute',
  fetch: 'fetch',
};

export function recordStep(call: ToolCallUpdate, transcript: Transcript, cwd: string): Step {
  const diffs = (call.content ?? []).filter(part => part.type === 'diff');
  const paths = [...(call.locations ?? []), ...diffs].map(({ path }) => resolve(cwd, path));
  return transcript.step(call.toolCallId, {
    kind: call.kind ? (KINDS[call.kind] ?? 'other') : undefined,
    title: call.title ?? undefined,
    status: call.status === 'completed' || call.status === 'failed' ? call.status : undefined,
    paths: [...new Set(paths)],
  });
}

export function recordUpdate(update: SessionUpdate, transcript: Transcript, cwd: string): void {
  switch (update.sessionUpdate) {
    case 'agent_message_chunk':
      return transcript.say(update.content.type === 'text' ? update.content.text : '');
    case 'tool_call':
    case 'tool_call_update':
      return void recordStep(update, transcript, cwd);
    case 'plan':
      return transcript.plan(update.entries.map(({ content, status }) => ({ text: content, status })));
    case 'usage_update':
      return transcript.count({ costUsd: update.cost?.currency === 'USD' ? update.cost.amount : undefined });
  }
}

/** The protocol has no field for an MCP tool. Gemini adds one, and the others put the server's name before the tool's. */
function ownToolOf(call: ToolCallUpdate, { kind, title }: Step, server: string): string | undefined {
  const mcp = recordOf(recordOf(call._meta?.['gemini-cli']).mcp);
  if (mcp.server_name) return mcp.server_name === server ? textOf(mcp.tool_name) : undefined;
  // A shell command's title is written by the model.
  if (kind !== 'other') return undefined;
  return new RegExp(`^(?:mcp_+)?${server}(?:_+|[-./])(\\w+)$`).exec(call.name ?? title)?.[1];
}

export function permissionRequestOf(call: ToolCallUpdate, step: Step, { server }: Turn): PermissionRequest {
  const { kind, title, paths } = step;
  const given = recordOf(call.rawInput).command;
  const command = (Array.isArray(given) ? given.join(' ') : textOf(given)) || (call.title ?? title);
  return {
    kind,
    title,
    paths,
    command: kind === 'execute' ? command : undefined,
    ownTool: ownToolOf(call, step, server.name),
  };
}
