import * as vscode from 'vscode';
import { redact, secretsIn } from '../secrets';

const REDACT = 'Redact and Remember';
const KEEP = 'Remember as It Is';

/** Asks what to do if the text seems to hold a secret. `clean` applies the answer. Undefined means: go back to the text. */
export async function screenSecrets(
  text: string,
): Promise<{ clean(text: string): string; allowSecret: boolean } | undefined> {
  const secrets = secretsIn(text);
  if (secrets.length === 0) return { clean: same => same, allowSecret: false };
  const message = `This seems to hold ${secrets.join(' and ')}.`;
  const detail = 'Memories are shared with your team and with agents.';
  const choice = await vscode.window.showWarningMessage(message, { modal: true, detail }, REDACT, KEEP);
  return choice && { clean: choice === REDACT ? redact : same => same, allowSecret: true };
}
