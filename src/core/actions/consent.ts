import { WorkbenchError, type Ui } from '../../api';

/** An approval needs a person's answer, or `--yes` where nobody can be asked. */
export async function requireConsent(
  ui: Ui,
  yes: boolean | undefined,
  question: Parameters<Ui['confirm']>[0],
): Promise<void> {
  if (yes) return;
  if (!ui.canAsk)
    throw new WorkbenchError('needs-consent', `${question.message} Run this on a terminal, or pass --yes.`);
  if (!(await ui.confirm(question))) throw new WorkbenchError('cancelled', 'Cancelled.');
}
