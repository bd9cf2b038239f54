// A turn for callers that think of an agent as a program with two output streams.
import type { HeadlessResult, TurnEvent, TurnRequest, TurnResult, UnattendedOptions } from './contract';
import type { Turns } from './turns';

export async function runForText(
  turns: Turns,
  request: TurnRequest & UnattendedOptions,
): Promise<{ result: TurnResult; printed: Omit<HeadlessResult, 'agent'> }> {
  const { onOutput, maxOutputBytes = 2 ** 20 } = request;
  let stderr = '';
  function onEvent(event: TurnEvent): void {
    if (event.type === 'message') onOutput?.(event.text, 'stdout');
    if (event.type === 'step' && event.status !== 'running')
      onOutput?.(`\n[${event.status}] ${event.title}\n`, 'stdout');
    if (event.type !== 'output') return;
    onOutput?.(event.text, event.stream);
    if (event.stream === 'stderr') stderr = (stderr + event.text).slice(-maxOutputBytes);
  }
  const result = await turns.run({ ...request, onEvent });
  const { outcome, reason, answer, truncated = false } = result;
  // An ACP agent is stopped once it has answered, so it has no exit code of its own.
  const exitCode = result.exitCode ?? (outcome === 'completed' ? 0 : undefined);
  return {
    result: { ...result, exitCode },
    printed: { outcome, reason, exitCode, stdout: answer, stderr, truncated },
  };
}
