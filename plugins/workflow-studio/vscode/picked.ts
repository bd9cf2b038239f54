import { WorkbenchError } from '../../../src/api';

/** The answer to a question. Backing out ends the command in silence. */
export function picked<Value>(answer: Value | undefined): Value {
  if (answer === undefined) throw new WorkbenchError('cancelled', 'Cancelled.');
  return answer;
}
