import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkbenchError } from '../../../src/api';
import type { Turn } from '../contract';
import type { AcpRun } from '../drivers/acp';
import { missingServer, type WriteFile } from './preset';

const TIMEOUT_MS = 15_000;
const POLL_MS = 50;

/** ACP does not say whether an agent started a server. Ours writes to a file once it is asked for its tools. */
export async function awaitingServer(
  turn: Turn,
  writeFile: WriteFile,
  advice: string,
): Promise<{ turn: Turn; beforePrompt: AcpRun['beforePrompt'] }> {
  const file = await writeFile('');
  const server = { ...turn.server, env: { ...turn.server.env, VECTOR_WORKBENCH_READY: file } };
  async function beforePrompt(): Promise<void> {
    for (let waited = 0; (await stat(file)).size === 0; waited += POLL_MS) {
      if (waited >= TIMEOUT_MS) throw new WorkbenchError('no-server', missingServer(advice));
      await sleep(POLL_MS, undefined, { signal: turn.signal });
    }
  }
  return { turn: { ...turn, server }, beforePrompt };
}
