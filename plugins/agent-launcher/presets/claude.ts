// From Claude Code's documentation. It has not been run.
import type { ServerCommand, StepKind } from '../contract';
import { runStructured, type EventReader } from '../drivers/structured';
import { numberOf, recordOf, recordsOf, textOf, type Transcript } from '../drivers/transcript';
import { SERVER_NAME } from '../known-clis';
import { hasOption, ownArguments, splitCommand, withArguments } from '../shell/words';
import { mcpConfig, missingServer, type Preset, type WriteFile } from './preset';

const KINDS: Record<string, StepKind> = {
  Read: 'read',
  Grep: 'read',
  Glob: 'read',
  Edit: 'edit',
  Write: 'edit',
  Bash: 'execute',
  WebFetch: 'fetch',
  WebSearch: 'fetch',
};

/** Joined with `=`, since both options take several values and would swallow the prompt. */
async function argumentsFor(server: ServerCommand, writeFile: WriteFile): Promise<string[]> {
  return [`--mcp-config=${await writeFile(mcpConfig(server))}`, `--allowedTools=mcp__${server.name}`];
}

function readBlock(block: Record<string, unknown>, transcript: Transcript): void {
  if (block.type === 'tool_result')
    transcript.step(textOf(block.tool_use_id), { status: block.is_error ? 'failed' : 'completed' });
  if (block.type !== 'tool_use') return;
  const input = recordOf(block.input);
  const [name, path] = [textOf(block.name), textOf(input.file_path)];
  const title = textOf(input.command) || `${name} ${path}`.trim();
  transcript.step(textOf(block.id), { kind: KINDS[name], title, paths: path ? [path] : [] });
}

function readResult(event: Record<string, unknown>, transcript: Transcript): void {
  const usage = recordOf(event.usage);
  transcript.count({
    inputTokens: numberOf(usage.input_tokens),
    outputTokens: numberOf(usage.output_tokens),
    costUsd: numberOf(event.total_cost_usd),
  });
  if (event.is_error) transcript.fail(`The agent failed: ${textOf(event.result) || textOf(event.subtype)}`);
  for (const denial of recordsOf(event.permission_denials))
    transcript.refuse(textOf(recordOf(denial.tool_input).command) || textOf(denial.tool_name));
}

const read: EventReader = (event, transcript) => {
  // A sub-agent's messages are not the answer.
  if (event.parent_tool_use_id) return;
  transcript.identify(textOf(event.session_id));
  if (event.type === 'result') return readResult(event, transcript);
  for (const block of recordsOf(recordOf(event.message).content)) {
    if (block.type === 'text' && event.type === 'assistant') {
      transcript.startMessage();
      transcript.say(textOf(block.text));
    } else readBlock(block, transcript);
  }
  if (!recordsOf(event.mcp_servers).some(({ name, status }) => name === SERVER_NAME && status === 'failed'))
    return;
  transcript.fail(missingServer(''));
  return 'stop';
};

export const claude: Preset = {
  name: 'claude',
  attach: async (server, writeFile) => ({ args: await argumentsFor(server, writeFile) }),
  unattended(command) {
    const own = ownArguments(command).filter(word => word !== '-p' && word !== '--print');
    const hasMode = hasOption(own, '--permission-mode', '--dangerously-skip-permissions');
    const mode = hasMode ? [] : ['--permission-mode acceptEdits'];
    return [splitCommand(command).program, ...own, '-p --output-format stream-json --verbose', ...mode].join(
      ' ',
    );
  },
  async run({ programs }, turn, writeFile) {
    const resume = turn.conversation ? ['--resume', turn.conversation] : [];
    const args = [...(await argumentsFor(turn.server, writeFile)), ...resume];
    return runStructured(programs, turn, { command: withArguments(turn.agent.command, args), read });
  },
};
