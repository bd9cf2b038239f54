import { publicRun, type Lease } from '../run-records/contract';
import type { Attendant, StepRequest, StepResult } from './contract';
import type { Parts } from './parts';
import { storeText, storedText } from './prompts';
import { holding } from './recovery';
import { createRuns } from './start';
import { reopen } from './steering';
import { Supervisor } from './supervisor';

/** Looks after the run in this process, until its turn is over. */
export async function attend(parts: Parts, lease: Lease, attendant: Attendant): Promise<StepResult> {
  if (lease.run.pending) await lease.update({ pending: undefined });
  attendant.onStart(publicRun(lease.run));
  const supervisor = new Supervisor(parts, lease, attendant.signal, attendant);
  await supervisor.supervise();
  return { run: publicRun(lease.run), turn: supervisor.lastTurn };
}

export async function runStep(parts: Parts, request: StepRequest, attendant: Attendant): Promise<StepResult> {
  const { agent, instruction, env, timeoutMs, continues, message = '' } = request;
  let result: StepResult | undefined;

  if (continues === undefined)
    for (const lease of await createRuns(
      parts,
      { ...request, message: undefined, agents: [agent] },
      { isAttended: true, env },
    ))
      result = await attend(parts, lease, attendant).finally(() => lease.release());
  else
    await holding(parts, continues, async lease => {
      const { id, prepared, conversation } = lease.run;
      const isSame =
        prepared?.command === agent.command && (await storedText(parts, id, 'prompt')) === instruction;
      // Without its conversation, an agent is told everything anew, and nothing of the old instruction.
      await lease.update({
        agent: agent.name,
        prepared: agent,
        timeoutMs,
        conversation: isSame ? conversation : undefined,
      });
      storeText(parts, id, 'prompt', instruction);
      await reopen(parts, lease, message);
      await lease.update({ isAttended: true, env });
      result = await attend(parts, lease, attendant);
    });
  return result as StepResult;
}
