import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { ServerCommand, StepKind, Turn } from '../contract';
import { runStructured, type EventReader } from '../drivers/structured';
import { recordOf, textOf } from '../drivers/transcript';
import { ownArguments, splitCommand, withArguments } from '../shell/words';
import { TOOL_TIMEOUT_SECONDS, mcpConfig, missingServer, type Preset, type WriteFile } from './preset';

const KINDS: Record<string, StepKind> = {
  view: 'read',
  grep: 'read',
  glob: 'read',
  create: 'edit',
  edit: 'edit',
  apply_patch: 'edit',
  bash: 'execute',
  powershell: 'execute',
  web_fetch: 'fetch',
};

async function argumentsFor(server: ServerCommand, writeFile: WriteFile): Promise<string[]> {
  const file = await writeFile(mcpConfig(server, { tools: ['*'], timeout: TOOL_TIMEOUT_SECONDS * 1000 }));
  return [`--allow-tool=${server.name}`, '--additional-mcp-config', `@${file}`];
}

function readerFor({ cwd, server }: Turn, conversation: string): EventReader {
  return (event, transcript) => {
    const data = recordOf(event.data);
    // A sub-agent's messages are not the answer.
    if (data.parentToolCallId && textOf(event.type).startsWith('assistant.')) return;
    switch (event.type) {
      case 'user.message':
        return transcript.identify(conversation);
      case 'assistant.message':
        transcript.startMessage();
        return transcript.say(textOf(data.content));
      case 'tool.execution_start': {
        const input = recordOf(data.arguments);
        const [name, path] = [textOf(data.toolName), textOf(input.path)];
        return void transcript.step(textOf(data.toolCallId), {
          kind: KINDS[name],
          title: textOf(input.command) || `${name} ${path}`.trim(),
          paths: path ? [resolve(cwd, path)] : [],
        });
      }
      case 'tool.execution_complete': {
        const step = transcript.step(textOf(data.toolCallId), {
          status: data.success ? 'completed' : 'failed',
        });
        return recordOf(data.error).code === 'denied' ? transcript.refuse(step.title) : undefined;
      }
      case 'session.error':
        return transcript.fail(`The agent failed: ${textOf(data.message)}`);
      case 'session.mcp_server_status_changed':
        if (data.serverName !== server.name || !['failed', 'disabled'].includes(textOf(data.status))) return;
        transcript.fail(missingServer(textOf(data.error) || 'It is switched off in Copilot.'));
        return 'stop';
    }
  };
}

/** Not over ACP, where it drops our server and reports a model's error as an answer. */
export const copilot: Preset = {
  name: 'copilot',
  attach: async (server, writeFile) => ({ args: await argumentsFor(server, writeFile) }),
  unattended: command =>
    [
      splitCommand(command).program,
      ...ownArguments(command, ['-i', '--interactive', '-p', '--prompt']),
      '--output-format json --no-ask-user --allow-tool=write',
    ].join(' '),
  async run({ programs }, turn, writeFile) {
    const conversation = turn.conversation ?? randomUUID();
    const args = [...(await argumentsFor(turn.server, writeFile)), '--session-id', conversation];
    const command = withArguments(turn.agent.command, args);
    return runStructured(programs, turn, { command, read: readerFor(turn, conversation) });
  },
};
