import { addAbortListener } from 'node:events';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type {
  ClientContext,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import { WorkbenchError, messageOf, type PluginContext } from '../../../src/api';
import type { Turn, TurnResult } from '../contract';
import { acpStream } from './acp-stream';
import { permissionRequestOf, recordStep, recordUpdate } from './acp-updates';
import { Transcript, numberOf, recordOf, textOf } from './transcript';

const START_TIMEOUT_MS = 180_000;
const CANCEL_TIMEOUT_MS = 2000;
const REPLAY_PAUSE_MS = 300;

const STOP_REASONS: Record<string, string> = {
  max_tokens: "The model's answer reached its token limit.",
  max_turn_requests: 'The agent reached its limit of requests for one turn.',
  refusal: 'The model refused to continue.',
  cancelled: 'The agent cancelled its own turn.',
};

export interface AcpRun {
  /** A line for the system's shell. */
  command: string;
  env?: Record<string, string>;
  /** Awaited before the prompt is sent. Throws if the turn cannot succeed. */
  beforePrompt?(): Promise<void>;
}

/** One prompt, in a new or a loaded session. */
class AcpTurn {
  /** Asks the agent to stop. It is set while the prompt is at work. */
  cancel: (() => Promise<void>) | undefined;
  private replayed = 0;

  constructor(
    private readonly turn: Turn,
    private readonly transcript: Transcript,
  ) {}

  update(update: SessionUpdate): void {
    if (this.cancel) recordUpdate(update, this.transcript, this.turn.cwd);
    else this.replayed++;
  }

  async answer({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const { turn, transcript } = this;
    // Some agents name only the id of a call that they described earlier.
    const request = permissionRequestOf(toolCall, recordStep(toolCall, transcript, turn.cwd), turn);
    const decision = await turn.decide(request);
    // Never "always", which some agents save in the person's settings.
    const option = options.find(({ kind }) => kind === (decision === 'allow' ? 'allow_once' : 'reject_once'));
    return option && !turn.signal.aborted
      ? { outcome: { outcome: 'selected', optionId: option.optionId } }
      : { outcome: { outcome: 'cancelled' } };
  }

  async openSession(agent: ClientContext, version: string): Promise<string> {
    const { cwd, server, conversation } = this.turn;
    const { protocolVersion, agentCapabilities } = await agent.request('initialize', {
      protocolVersion: 1,
      clientCapabilities: {},
      clientInfo: { name: 'vector-workbench', version },
    });
    if (protocolVersion !== 1)
      throw new Error(`it speaks version ${protocolVersion} of ACP, and we speak 1.`);
    const env = Object.entries(server.env).map(([name, value]) => ({ name, value }));
    const place = { cwd, mcpServers: [{ ...server, env }] };
    const canLoad = agentCapabilities?.loadSession;
    if (conversation && canLoad) {
      await agent.request('session/load', { ...place, sessionId: conversation });
      // Gemini replays the history after it has answered, and none of that belongs to this turn.
      for (let seen = -1; seen !== this.replayed && !this.turn.signal.aborted; await sleep(REPLAY_PAUSE_MS))
        seen = this.replayed;
      this.transcript.identify(conversation);
      return conversation;
    }
    const sessionId = textOf(recordOf(await agent.request('session/new', place)).sessionId);
    if (!sessionId) throw new Error('its ACP answer to session/new has no sessionId.');
    if (canLoad) this.transcript.identify(sessionId);
    return sessionId;
  }

  async prompt(agent: ClientContext, sessionId: string): Promise<void> {
    const { turn, transcript } = this;
    turn.signal.throwIfAborted();
    const answered = agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text: turn.prompt }],
    });
    this.cancel = () => agent.notify('session/cancel', { sessionId }).then(() => answered.then());
    const response = recordOf(await answered);
    // The last updates may still be on their way to the handler.
    await nextTurn();
    const usage = recordOf(response.usage);
    transcript.count({
      inputTokens: numberOf(usage.inputTokens),
      outputTokens: numberOf(usage.outputTokens),
    });
    const { stopReason } = response;
    if (stopReason !== 'end_turn')
      transcript.fail(STOP_REASONS[textOf(stopReason)] ?? `The agent gave no valid ACP stop reason.`);
  }
}

function describe(error: unknown): string {
  if (error instanceof WorkbenchError) return error.message;
  const { data } = error as { data?: unknown };
  const details = textOf(data) || textOf(recordOf(data).details) || textOf(recordOf(data).message);
  return `The agent failed: ${[messageOf(error), details].filter(Boolean).join(': ')}`;
}

export async function runAcp(
  { programs, project }: PluginContext,
  turn: Turn,
  { command, env, beforePrompt }: AcpRun,
): Promise<TurnResult> {
  const { client } = await import('@agentclientprotocol/sdk');
  const transcript = new Transcript(turn);
  const session = new AcpTurn(turn, transcript);
  const program = await programs.start({ argv: command, cwd: turn.cwd, env: { ...turn.env, ...env } });
  program.stderr?.setEncoding('utf8').on('data', (text: string) => transcript.output('stderr', text));
  void program.ended.then(program.stop);
  // Asking first lets the agent save the conversation.
  const stopping = addAbortListener(turn.signal, () => {
    const timeout = sleep(CANCEL_TIMEOUT_MS, undefined, { ref: false });
    void Promise.race([session.cancel?.(), timeout]).then(program.stop, program.stop);
  });
  const starting = setTimeout(() => {
    transcript.fail(`The agent did not open an ACP session within ${START_TIMEOUT_MS / 1000} s.`);
    void program.stop();
  }, START_TIMEOUT_MS);
  const connection = client({ name: 'vector-workbench' })
    .onNotification('session/update', ({ params }) => session.update(params.update))
    .onRequest('session/request_permission', ({ params }) => session.answer(params))
    .connect(acpStream(program, transcript));
  try {
    const sessionId = await session.openSession(connection.agent, project.version);
    clearTimeout(starting);
    await beforePrompt?.();
    await session.prompt(connection.agent, sessionId);
  } catch (error) {
    if (!connection.signal.aborted) transcript.fail(describe(error));
    else {
      // Its output has ended, and its exit is a moment behind.
      await Promise.race([program.ended, sleep(CANCEL_TIMEOUT_MS, undefined, { ref: false })]);
      await program.stop();
      transcript.failAtExit(await program.ended);
    }
  } finally {
    clearTimeout(starting);
    stopping[Symbol.dispose]();
    connection.close();
    await program.stop();
  }
  return transcript.result();
}
