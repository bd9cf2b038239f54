import * as vscode from 'vscode';
import { WorkbenchError, answered, inertMessage, withoutIcons, type PluginContext } from '../../../src/api';
import type { DocumentFile, DocumentType } from '../contract';
import type { Vault } from '../vault';

const MOST_PICKS = 200;

export async function pickType(
  ctx: PluginContext,
  vault: Vault,
  title: string,
  isWanted: (type: DocumentType) => boolean = () => true,
): Promise<DocumentType> {
  const config = await vault.config();
  const types = (config.types.length > 0 ? config : await vault.validConfig()).types.filter(isWanted);
  if (types.length === 0) throw new WorkbenchError('unknown-type', `${title}: no document type allows this.`);
  return answered(
    await ctx.ui.pick(
      title,
      types.map(type => ({ label: type.name, description: type.description, value: type })),
    ),
  );
}

/** Digits find a code whatever its padding, and words find titles. Only the first matches are sent to the editor. */
export function pickDocument(
  title: string,
  files: readonly DocumentFile[],
  titles: ReadonlyMap<string, string> | undefined,
): Promise<DocumentFile> {
  const items = files.map(file => ({
    file,
    label: withoutIcons(`${file.code}: ${titles?.get(file.path) ?? file.slug}`),
    description: [file.type, file.group].filter(Boolean).join(' · '),
    alwaysShow: true,
  }));
  const matching = (query: string): typeof items => {
    if (/^\d+$/.test(query)) {
      const exact = items.filter(({ file }) => Number(file.code) === Number(query));
      if (exact.length > 0) return exact;
    }
    const words = query.toLowerCase().split(/\s+/);
    return items.filter(({ label, description, file }) => {
      const text = `${label} ${description} ${file.id}`.toLowerCase();
      return words.every(word => text.includes(word));
    });
  };
  const pick = vscode.window.createQuickPick<(typeof items)[number]>();
  Object.assign(pick, {
    title,
    placeholder: 'A code, or words of the title',
    // A preview that is still opening would close it.
    ignoreFocusOut: true,
    items: items.slice(0, MOST_PICKS),
  });
  pick.onDidChangeValue(value => (pick.items = matching(value.trim()).slice(0, MOST_PICKS)));
  return new Promise<DocumentFile | undefined>(resolve => {
    pick.onDidAccept(() => {
      // Enter may come before the list has caught up with the typing.
      const matches = matching(pick.value.trim());
      const chosen = matches.find(item => item === pick.selectedItems[0]) ?? matches[0];
      if (chosen) resolve(chosen.file);
    });
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  })
    .finally(() => pick.dispose())
    .then(answered);
}

/** A blank answer cancels. `check` says what is wrong with one. */
export async function ask(
  title: string,
  { value, check }: { value?: string; check?(text: string): string | undefined } = {},
): Promise<string> {
  const validateInput = (text: string): string | undefined => {
    const fault = text.trim() ? check?.(text.trim()) : undefined;
    return fault && inertMessage(fault);
  };
  const text = await vscode.window.showInputBox({ title, value, validateInput, ignoreFocusOut: true });
  return answered(text?.trim() || undefined);
}
