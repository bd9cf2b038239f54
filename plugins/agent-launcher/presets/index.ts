import { programName, programOf } from '../shell/shells';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { gemini } from './gemini';
import { opencode } from './opencode';
import type { Preset } from './preset';

export const PRESETS: readonly Preset[] = [claude, codex, copilot, gemini, opencode];

export function presetOf(command: string): Preset | undefined {
  return PRESETS.find(({ name }) => name === programName(programOf(command)));
}
