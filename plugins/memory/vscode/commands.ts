/** Registered at start-up. Their code loads on first use. */
export const COMMANDS = [
  'quickRecall',
  'rememberDecision',
  'rememberError',
  'rememberInsight',
  'rememberFailure',
  'whatDoIKnow',
  'open',
  'restoreArchived',
  'retry',
  'refresh',
  'setToken',
] as const;

export type CommandName = (typeof COMMANDS)[number];
