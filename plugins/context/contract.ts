import { token } from '../../src/api';

/** Present while the plugin is on, which then fills `#{context}` and `#{related}` in prompts. */
export interface ContextText {
  /** What an agent should know about an item or a file, within `budget` tokens. */
  textFor(name: string, options?: { budget?: number; withoutTarget?: boolean }): Promise<string>;
}

export const Contexts = token<ContextText>('context.text');
