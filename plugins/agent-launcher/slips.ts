// Typing errors in an agent fence that its schema lets through, since any other key is a variable.
import { didYouMean, type PluginContext } from '../../src/api';
import { keyMeantBy, type FenceRule } from '../validation/contract';
import type { Launcher } from './launcher';

const REQUIRED = ['label', 'profile', 'prompt'];
const OPTIONAL = ['input', 'prompt-field'];

export function misspeltKeys(data: object): { key: string; message: string }[] {
  const keys = Object.keys(data);
  // The schema names what is missing, and gives `prompt-field` a default.
  return keys.flatMap(key => {
    const meant = REQUIRED.includes(key)
      ? undefined
      : keyMeantBy(
          key,
          OPTIONAL,
          keys.filter(one => one === 'input'),
        );
    return meant ? [{ key, message: `Unknown key "${key}". Did you mean "${meant}"?` }] : [];
  });
}

export function agentFenceRule(ctx: PluginContext, { agentsFile }: Launcher): FenceRule {
  // Read once for all the fences of a project. A broken agents.yaml is reported in its own right.
  let profiles: Promise<string[]> | undefined;
  const readProfiles = async (): Promise<string[]> => [
    ...((await agentsFile.read().catch(() => undefined))?.profiles.keys() ?? []),
  ];
  ctx.own(ctx.events.files$.subscribe(() => (profiles = undefined)));
  return {
    languages: /^vector-agent-/,
    async check(data) {
      const { profile } = data;
      const known = await (profiles ??= readProfiles());
      const isUnknown = typeof profile === 'string' && /^[\w.-]+$/.test(profile) && !known.includes(profile);
      if (!isUnknown || known.length === 0) return misspeltKeys(data);
      const message = `"profiles" has no "${profile}".${didYouMean(profile, known)}`;
      return [...misspeltKeys(data), { key: 'profile', message }];
    },
  };
}
