import * as vscode from 'vscode';
import { Editor, WorkbenchError, answered, type PluginContext } from '../../../src/api';
import { AgentLauncher } from '../../agent-launcher/contract';
import { TYPES_PATH, type DocumentType, type Layout } from '../contract';
import { SLUG } from '../names';
import type { DocumentSummary } from '../reading';
import type { Vault } from '../vault';
import { ask, pickType } from './picks';
import type { TreeNode } from './tree';

const LAYOUTS: { label: string; description: string; value: Layout }[] = [
  {
    label: 'By status',
    description: 'Each document moves through folders such as draft and accepted',
    value: 'status',
  },
  { label: 'By category', description: 'Folders that you name as you go', value: 'category' },
  { label: 'In one folder', description: 'No groups', value: 'directory' },
];

export function registerCreating(ctx: PluginContext, vault: Vault): void {
  const editor = ctx.use(Editor);
  const typeOf = async (node: TreeNode | undefined): Promise<DocumentType> =>
    vault.type((node?.type ?? (await pickType(ctx, vault, 'Create Document'))).name);

  async function openForm(id: string, variables?: Record<string, string>): Promise<void> {
    const [form, ...others] = await vault.named(id);
    if (form && others.length === 0) return ctx.ui.openPage(form.path, { variables });
    const reason = form ? `Several files are called ${id}.md. Keep one.` : `The form ${id} does not exist.`;
    throw new WorkbenchError('no-form', reason, { path: TYPES_PATH });
  }

  async function askCategory(type: string): Promise<string> {
    const known = (await vault.groups(type)).map(name => ({ label: name, value: name }));
    const picked =
      known.length > 0 &&
      answered(await ctx.ui.pick('Category', [...known, { label: 'New category…', value: '' }]));
    return picked || ask('New category');
  }

  async function fromTemplate(type: DocumentType, group?: string): Promise<void> {
    const title = await ask(`Title of the new ${type.name}`);
    const category = type.layout === 'category' ? (group ?? (await askCategory(type.name))) : undefined;
    const { path } = await editor.runAction<DocumentSummary>('doc.create', {
      type: type.name,
      title,
      category,
    });
    await ctx.ui.openSource(path);
  }

  async function withAgent(type: DocumentType): Promise<void> {
    const launcher = ctx.useOptional(AgentLauncher);
    const launch = await launcher?.configuredAction('create-doc', {
      title: `Create ${type.name}`,
      variables: { 'doc-type': type.name },
    });
    if (launch) await launcher?.launch(launch);
    else if (type.form) await openForm(type.form, { 'document-type': type.name });
    else
      throw new WorkbenchError(
        'no-form',
        `Set "create-document-form" of "${type.name}", or create the document from its template.`,
        { path: TYPES_PATH },
      );
  }

  async function createType(): Promise<void> {
    const { globals, types } = await vault.validConfig();
    const form = globals['create-document-type-form'] ?? '';
    const ways = [
      { label: 'Answer three questions', value: false },
      { label: 'Describe it to an agent', description: form, value: true },
    ];
    if ((await vault.named(form)).length > 0 && answered(await ctx.ui.pick('Create Document Type', ways)))
      return openForm(form);
    const name = await ask('Name of the new type', {
      check(text) {
        if (types.some(type => type.name === text)) return 'That type exists already.';
        return SLUG.test(text) ? undefined : 'Use lower-case words joined by hyphens, such as "how-to".';
      },
    });
    const layout = answered(await ctx.ui.pick('How are its documents grouped?', LAYOUTS));
    const statuses =
      layout === 'status'
        ? (await ask('Statuses, the first for new documents', { value: 'draft, review, accepted' }))
            .split(/[\s,]+/)
            .filter(Boolean)
        : undefined;
    const { template = '' } = await editor.runAction<DocumentType>('doc.create-type', {
      name,
      layout,
      statuses,
    });
    const [file] = await vault.named(template);
    if (file) await ctx.ui.openSource(file.path);
  }

  async function openRepairPrompt(): Promise<void> {
    const id = (await vault.validConfig()).globals['prompt-validate-fix'];
    if (!id)
      throw new WorkbenchError('no-prompt', 'Set "doc-type.prompt-validate-fix" first.', {
        path: TYPES_PATH,
      });
    await ctx.ui.openPage((await vault.one(id)).path);
  }

  const commands: Record<string, (node?: TreeNode) => unknown> = {
    create: async node => fromTemplate(await typeOf(node), node?.group),
    // A toolbar button is handed the focused row, which is not what it is about.
    createAny: () => vscode.commands.executeCommand('vectorWorkbench.documents.create'),
    createWithAgent: async node => withAgent(await typeOf(node)),
    createType,
    openRepairPrompt,
  };
  for (const [name, run] of Object.entries(commands)) ctx.own(editor.command(`documents.${name}`, run));
}
