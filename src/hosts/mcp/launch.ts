// What a launcher tells the server of one agent. It comes in variables, which also reach a server that the agent's
// own settings start.

export interface LaunchSettings {
  job?: string;
  /** Tools to offer beside the job's. */
  tools: string[];
  /** Digests of the only commands that may run. */
  approved: string[];
  /** A file to write to once the client has asked for the tools. */
  readyFile?: string;
}

/** Removes the variables, so that the programs that this server runs do not inherit them. */
export function takeLaunchSettings(env: NodeJS.ProcessEnv): LaunchSettings {
  function take(name: string): string | undefined {
    const value = env[`VECTOR_WORKBENCH_${name}`];
    delete env[`VECTOR_WORKBENCH_${name}`];
    return value || undefined;
  }
  return {
    job: take('JOB'),
    tools: take('TOOLS')?.split(',') ?? [],
    approved: take('APPROVED')?.split(',') ?? [],
    readyFile: take('READY'),
  };
}
