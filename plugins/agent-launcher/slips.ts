// Typing errors in an agent fence that its schema lets through, since any other key is a variable.
import { didYouMean } from '../../src/api';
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

export function agentFenceRule({ agentsFile }: Launcher): FenceRule {
  return {
    languages: /^vector-agent-/,
    async check(data) {
      const { profile } = data;
      // A broken agents.yaml is reported in its own right.
      const known = [...((await agentsFile.read().catch(() => undefined))?.profiles.keys() ?? [])];
      const isUnknown = typeof profile === 'string' && /^[\w.-]+$/.test(profile) && !known.includes(profile);
      if (!isUnknown || known.length === 0) return misspeltKeys(data);
      const message = `"profiles" has no "${profile}".${didYouMean(profile, known)}`;
      return [...misspeltKeys(data), { key: 'profile', message }];
    },
  };
}
