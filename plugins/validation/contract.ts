import { token, type ActionCall, type Disposable, type Fence, type Problem } from '../../src/api';

export { ambiguityOf } from './ambiguity';
export { FIELD_RULE, fieldFaults, frontmatterFaults, keyMeantBy, sameWord, type FieldShapes } from './fields';
export { strandedBelow } from './stranded';

/** One repair that was made. */
export interface Fix {
  /** Where the file is now. */
  path: string;
  /** A stable name for the kind of repair, such as `move_file`. */
  type: string;
  detail: string;
}

export interface Rule {
  /** Names the rule if it throws. Each problem carries its own `rule`. */
  id: string;
  /** Faults of config files and item parsers are gathered anyway, so do not repeat them. Never writes. */
  check(call: ActionCall): Problem[] | Promise<Problem[]>;
  /** Runs for `--fix`, before any check. It never overwrites a file, and a second run finds nothing to do. */
  repair?(call: ActionCall): Fix[] | Promise<Fix[]>;
}

/** Checks the names in a fence against the project, which its schema cannot do. */
export interface FenceRule {
  languages: RegExp;
  /** Gets the fence's top-level keys, with those values that stand on the key's line. */
  check(data: Record<string, string | string[]>): Promise<{ key: string; message: string }[]>;
}

/** The result of the action `validate`. */
export interface Report {
  /** What remains, by path, line, rule and message. */
  problems: Problem[];
  /** Present after `--fix`. */
  fixes?: Fix[];
}

/**
 * Put `validation` in `optional` and in `activateOn`. The latter alone is enough to have a plugin's config files checked.
 */
export interface ValidationService {
  /** Repairs run one at a time, in the order of their ids. Pass the result to `ctx.own`. */
  addRule(rule: Rule): Disposable;
  /** Pass the result to `ctx.own`. */
  addFenceRule(rule: FenceRule): Disposable;
  /** What the fence rules find in one fence of `path`. */
  checkFence(path: string, fence: Pick<Fence, 'language' | 'line' | 'body'>): Promise<Problem[]>;
  /** As the action `validate`. With `fix`, it repairs first. */
  run(fix: boolean, call: ActionCall): Promise<Report>;
  /** Keeps a rule's findings in one file out of Problems, for as long as the caller shows them there itself. */
  takeOver(path: string, rule: string): Disposable;
}

export const Validation = token<ValidationService>('validation');
