/** Something wrong in a file. `path` is project-relative and `line` starts at 1. */
export interface Problem {
  path: string;
  line: number;
  /** A stable name for the kind of fault, such as `yaml-syntax`. */
  rule: string;
  severity: 'error' | 'warning';
  message: string;
}

/** An action that fixes an error. The editor offers it as a button, the command line as a hint. */
export interface Remedy {
  label: string;
  action: string;
  input?: Record<string, unknown>;
}

export interface ErrorDetails {
  path?: string;
  line?: number;
  remedy?: Remedy;
  cause?: unknown;
}

/**
 * A failure that users can act on. `code` is stable, and `reason` names the cause and what to do next.
 * The code `invalid-input` means wrong usage, and `cancelled` that the user backed out.
 */
export class WorkbenchError extends Error {
  constructor(
    readonly code: string,
    readonly reason: string,
    readonly details: ErrorDetails = {},
  ) {
    const { path, line, cause } = details;
    super(path ? `${path}${line ? `:${line}` : ''}: ${reason}` : reason, { cause });
    this.name = 'WorkbenchError';
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a WorkbenchError or of a Node system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Describes an error met while reading `path`. `linesBefore` shifts a line counted within a part of the file. */
export function problemFrom(error: unknown, path: string, linesBefore = 0): Problem {
  const known = error instanceof WorkbenchError ? error : undefined;
  return {
    path,
    line: linesBefore + (known?.details.line ?? 1),
    rule: known?.code ?? 'unreadable',
    severity: 'error',
    message: known?.reason ?? messageOf(error),
  };
}

/** The answer to a question. If the user dismissed it, the command ends as `cancelled`, which shows no error. */
export function answered<Value>(answer: Value | undefined): Value {
  if (answer === undefined) throw new WorkbenchError('cancelled', 'Cancelled.');
  return answer;
}
