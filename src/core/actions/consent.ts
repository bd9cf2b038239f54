import { WorkbenchError, type PluginContext, type Project, type Ui } from '../../api';

export function requireTrust(project: Project): void {
  if (!project.isTrusted())
    throw new WorkbenchError('untrusted', 'Nothing runs in Restricted Mode. Trust this workspace first.');
}

/** An approval needs a person's answer. Only on the command line does `--yes` stand for one. */
export async function requireConsent(
  { project, ui }: Pick<PluginContext, 'project' | 'ui'>,
  yes: boolean | undefined,
  question: Parameters<Ui['confirm']>[0],
): Promise<void> {
  if (yes && project.host === 'cli') return;
  if (!ui.canAsk)
    throw new WorkbenchError('needs-consent', `${question.message} Run this on a terminal, or pass --yes.`);
  if (!(await ui.confirm(question))) throw new WorkbenchError('cancelled', 'Cancelled.');
}
