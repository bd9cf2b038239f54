import type { ServerCommand, Step } from '../contract';
import { runStructured, type EventReader } from '../drivers/structured';
import { numberOf, recordOf, recordsOf, textOf, type Transcript } from '../drivers/transcript';
import { quoteWord } from '../shell/quoting';
import { systemShell } from '../shell/shells';
import { hasOption, ownArguments, splitCommand, withArguments } from '../shell/words';
import { TOOL_TIMEOUT_SECONDS, type Preset } from './preset';

const SANDBOX_OPTIONS = [
  '-s',
  '--sandbox',
  '--approve-for-me',
  '--full-auto',
  '--yolo',
  '--dangerously-bypass-approvals-and-sandbox',
];

/** A literal string where it can be, since Windows PowerShell mangles double quotes. */
const toml = (text: string): string => (/['\p{Cc}]/u.test(text) ? JSON.stringify(text) : `'${text}'`);

function argumentsFor({ name, command, args, env }: ServerCommand): string[] {
  const server = [
    `command=${toml(command)}`,
    `args=[${args.map(toml).join()}]`,
    `env={${Object.entries(env).map(([key, value]) => `${key}=${toml(value)}`)}}`,
    'enabled=true',
    // Without this, the first request does not wait for the server.
    'required=true',
    "default_tools_approval_mode='approve'",
    `tool_timeout_sec=${TOOL_TIMEOUT_SECONDS}`,
  ];
  // A login shell would reset PATH, and lose `vwb`.
  return ['-c', `mcp_servers.${name}={${server.join()}}`, '-c', 'allow_login_shell=false'];
}

function describeItem(item: Record<string, unknown>): Partial<Step> | undefined {
  const paths = recordsOf(item.changes).map(({ path }) => textOf(path));
  return (
    {
      command_execution: { kind: 'execute', title: textOf(item.command) },
      file_change: { kind: 'edit', title: `Edit ${paths.join(', ')}`, paths },
      mcp_tool_call: { title: `${item.server}: ${item.tool}` },
      web_search: { kind: 'fetch', title: textOf(item.query) },
    } satisfies Record<string, Partial<Step>>
  )[textOf(item.type)];
}

function readItem(item: Record<string, unknown>, isComplete: boolean, transcript: Transcript): void {
  if (item.type === 'agent_message' && isComplete) {
    transcript.startMessage();
    transcript.say(textOf(item.text));
  }
  if (item.type === 'todo_list')
    transcript.plan(
      recordsOf(item.items).map(({ text, completed }) => ({
        text: textOf(text),
        status: completed && 'completed',
      })),
    );
  const step = describeItem(item);
  if (!step) return;
  const status = !isComplete
    ? 'running'
    : item.status === 'failed' || item.status === 'declined'
      ? 'failed'
      : 'completed';
  const { title } = transcript.step(textOf(item.id), { ...step, status });
  // A command that failed without an exit code never started.
  const neverRan = item.status === 'failed' && item.exit_code === null;
  if (item.status === 'declined' || neverRan) transcript.refuse(title);
}

const read: EventReader = (event, transcript) => {
  const type = textOf(event.type);
  if (type === 'thread.started') transcript.identify(textOf(event.thread_id));
  if (type.startsWith('item.')) readItem(recordOf(event.item), type === 'item.completed', transcript);
  if (type === 'turn.failed') transcript.fail(`The agent failed: ${textOf(recordOf(event.error).message)}`);
  const usage = recordOf(event.usage);
  transcript.count({
    inputTokens: numberOf(usage.input_tokens),
    outputTokens: numberOf(usage.output_tokens),
  });
};

/** Its events do not tell a refused edit from one that did not apply. */
function readErrors(text: string, transcript: Transcript): void {
  if (/file change approval is not supported|patch rejected/.test(text))
    transcript.refuse('an edit that its sandbox does not allow');
}

export const codex: Preset = {
  name: 'codex',
  attach: server => ({ args: argumentsFor(server) }),
  unattended(command) {
    const own = ownArguments(command);
    const hasSandbox = hasOption(own, ...SANDBOX_OPTIONS) || own.some(word => word.includes('sandbox_mode'));
    const ours = ['exec', '--json', '--skip-git-repo-check'].filter(word => !own.includes(word));
    const sandbox = hasSandbox ? [] : ['--sandbox', 'workspace-write'];
    return [splitCommand(command).program, ...own, ...ours, ...sandbox].join(' ');
  },
  run({ programs }, turn) {
    const { agent, server, conversation } = turn;
    const resume = conversation ? ` resume ${quoteWord(conversation, systemShell())}` : '';
    const command = `${withArguments(agent.command, argumentsFor(server))}${resume} -`;
    return runStructured(programs, turn, { command, read, readErrors });
  },
};
