// Unattended work: choosing a driver for an agent, and running one turn through it.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WorkbenchError, messageOf, type Disposable, type PluginContext } from '../../src/api';
import {
  DRIVERS_TOPIC,
  type AgentDefinition,
  type AgentDriver,
  type Decision,
  type PermissionRequest,
  type Turn,
  type TurnRequest,
  type TurnResult,
} from './contract';
import { runAcp } from './drivers/acp';
import { headlessDriver } from './drivers/headless';
import { refusalOf } from './drivers/transcript';
import { serverFor } from './own-server';
import { defaultDecision } from './permissions';
import { PRESETS, presetOf } from './presets';
import type { Preset } from './presets/preset';
import { agentEnvironment } from './shell/environment';

const ANSWER_BYTES = 2 ** 20;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The presets whose own unattended form is ACP, and which therefore also run an `acp` command of theirs. */
const ACP_PRESETS = ['gemini', 'opencode'];

function presetDriver(ctx: PluginContext, preset: Preset): AgentDriver {
  return {
    id: preset.name,
    commandFor({ command, headless, acp }) {
      if (acp) return presetOf(acp) === preset && ACP_PRESETS.includes(preset.name) ? acp : undefined;
      return !headless && presetOf(command) === preset ? preset.unattended(command) : undefined;
    },
    async run(turn) {
      const folder = await mkdtemp(join(tmpdir(), 'vector-turn-'));
      try {
        return await preset.run(ctx, turn, async text => {
          const file = join(folder, `${randomUUID()}.json`);
          await writeFile(file, text);
          return file;
        });
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },
  };
}

export class Turns {
  private readonly added = new Set<AgentDriver>();
  private readonly builtIn: AgentDriver[];

  constructor(private readonly ctx: PluginContext) {
    this.builtIn = [
      ...PRESETS.map(preset => presetDriver(ctx, preset)),
      {
        id: 'acp',
        commandFor: ({ acp }) => acp,
        run: turn => runAcp(ctx, turn, { command: turn.agent.command }),
      },
      headlessDriver(ctx.programs),
    ];
  }

  addDriver(driver: AgentDriver): Disposable {
    this.added.add(driver);
    return { dispose: () => this.added.delete(driver) };
  }

  /** How an agent would work unattended, if it can. */
  async routeOf(agent: AgentDefinition): Promise<{ driver: string; command: string } | undefined> {
    for (const driver of await this.drivers()) {
      const command = driver.commandFor(agent);
      if (command) return { driver: driver.id, command };
    }
    return undefined;
  }

  async run(request: TurnRequest): Promise<TurnResult> {
    const { ctx } = this;
    const { agent, prompt, conversation, timeoutMs, cwd = ctx.project.root, job = 'task' } = request;
    const late = new AbortController();
    const timer = timeoutMs && setTimeout(() => late.abort(), Math.min(timeoutMs, LONGEST_TIMER_MS));
    const signal = AbortSignal.any([ctx.signal, late.signal, ...(request.signal ? [request.signal] : [])]);
    let refused: PermissionRequest | undefined;
    async function decide(asked: PermissionRequest): Promise<Decision> {
      const byDefault = await defaultDecision(asked, cwd, agent.checks ?? []);
      if (request.decide) return request.decide(asked, byDefault);
      if (byDefault === 'deny') refused ??= asked;
      return byDefault;
    }

    let result: TurnResult;
    try {
      signal.throwIfAborted();
      const driver = (await this.drivers()).find(({ id }) => id === agent.driver);
      if (!driver) throw new WorkbenchError('no-agent', `No plugin has the driver "${agent.driver}".`);
      const turn: Turn = {
        agent,
        prompt,
        conversation,
        cwd,
        job,
        signal,
        decide,
        env: { ...agentEnvironment(agent), ...agent.env, ...request.env },
        server: await serverFor(ctx, { root: cwd, job, prompt, checks: agent.checks, env: request.env }),
        maxOutputBytes: request.maxOutputBytes ?? ANSWER_BYTES,
        onEvent: event => request.onEvent?.(event),
      };
      result = await driver.run(turn);
    } catch (error) {
      result = { outcome: 'failed', reason: messageOf(error), answer: '' };
    } finally {
      clearTimeout(timer);
    }
    if (late.signal.aborted) {
      const reason = `The agent was stopped at its time limit of ${Number(timeoutMs) / 1000} s.`;
      return { ...result, outcome: 'timed-out', reason };
    }
    if (signal.aborted) return { ...result, outcome: 'cancelled', reason: 'The agent was stopped.' };
    if (!refused || (result.reason && result.answer)) return result;
    return { ...result, outcome: 'failed', reason: refusalOf(refused.command ?? refused.title) };
  }

  private async drivers(): Promise<AgentDriver[]> {
    await this.ctx.demand(DRIVERS_TOPIC);
    return [...this.added, ...this.builtIn];
  }
}
