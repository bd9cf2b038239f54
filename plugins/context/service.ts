import { token } from '../../src/api';
import type { Context } from './assemble';
import type { Gathered, Target } from './gather';

/** What this plugin's editor part uses. */
export interface ContextService {
  gather(target: Target, options?: { recall?: boolean }): Promise<Gathered>;
  contextOf(name: string, options?: { budget?: number; withoutTarget?: boolean }): Promise<Context>;
}

export const ContextToken = token<ContextService>('context');
