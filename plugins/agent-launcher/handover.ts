// How an agent in a terminal gets its instruction, and our server.
import type { PluginContext } from '../../src/api';
import { DEFAULT_MESSAGE, ID_PLACEHOLDER, type AgentsConfig } from './config/agents-file';
import type { AgentJob } from './contract';
import { partsOf, type Instruction, type InstructionFiles } from './instructions';
import { approveChecks, serverFor } from './own-server';
import { presetOf } from './presets';
import { IS_WINDOWS } from './shell/shells';
import { fillCommand, fillFromFile, type Target } from './shell/quoting';
import { withArguments } from './shell/words';

/** Linux allows 128 KiB in one argument, and Windows 32,767 characters in a whole command line. */
const ARGUMENT_BYTES = IS_WINDOWS ? 24_000 : 120_000;

/** Also keeps a prompt that starts with `---` or `/` from being read as an option or a command. */
const LEAD = 'Follow this instruction.';

export interface HandoverRequest {
  command: string;
  target: Target;
  config: AgentsConfig;
  text: string;
  job: AgentJob;
}

export interface Handover {
  line: string;
  env?: Record<string, string>;
  /** Removes its files. */
  remove(): void;
}

/** The launch message, for an instruction that the agent must fetch. Real agents cut a long tool result. */
function askingForParts(message: string, text: string): string {
  const { length } = partsOf(text);
  if (length === 1) return message;
  return `${message}. It has ${length} parts. Call get_instruction with each part from 1 to ${length} before you start.`;
}

/** A well-known CLI gets both on its command line. Any other gets the launch message, and fetches the instruction. */
export async function handOver(
  ctx: PluginContext,
  instructions: InstructionFiles,
  { command, target, config, text, job }: HandoverRequest,
): Promise<Handover> {
  const preset = presetOf(command);
  const checks = preset && job === 'task' ? await approveChecks(ctx) : [];
  const files: Instruction[] = [];
  const remove = (): void => files.forEach(file => file.remove());
  async function write(content: string): Promise<Instruction> {
    const file = await instructions.write(config.folder, content);
    files.push(file);
    return file;
  }

  try {
    const message = config.message.replaceAll(ID_PLACEHOLDER, (await write(text)).id);
    if (!preset) return { line: fillCommand(command, message, target), remove };
    const { root } = ctx.project;
    const lead =
      config.message === DEFAULT_MESSAGE ? LEAD : `${message}\n\nHere is that instruction, in full.`;
    const whole = `${lead}\n\n${text}`;
    const fits =
      Buffer.byteLength(whole) <= ARGUMENT_BYTES &&
      !whole.includes('\0') &&
      !preset.altersPrompt?.(whole, root);
    const line =
      (fits && fillFromFile(command, (await write(whole)).path, target)) ||
      fillCommand(command, askingForParts(message, text), target);
    const server = await serverFor(ctx, { root, job, prompt: text, checks });
    const { args = [], env } = await preset.attach(server, async content => (await write(content)).path);
    return { line: withArguments(line, args, target), env, remove };
  } catch (error) {
    remove();
    throw error;
  }
}
