import {
  WorkbenchError,
  isRecord,
  parseYaml,
  setYamlValue,
  substitute,
  type FileEdit,
  type PluginContext,
  type YamlValue,
} from '../../../src/api';
import {
  RULE_FILE,
  RULE_TEMPLATE,
  TYPES_PATH,
  ruleFileText,
  type DocumentType,
  type Layout,
} from '../contract';
import { TEMPLATE_TYPE, checkSlug, pathFor } from '../names';
import { DEFAULT_CODE_WIDTH } from '../types-config';
import type { Vault } from '../vault';
import { withNextCode } from './codes';
import { readPrompt } from './create';
import { skeleton } from './new-text';

export interface NewType {
  name: string;
  layout: Layout;
  codeWidth?: number;
  statuses?: string[];
  description?: string;
  tags?: string[];
  /** The id of a template to use. Unless it exists, one is written. */
  template?: string;
}

function commonest(values: readonly (string | undefined)[]): string | undefined {
  const count = (value: string | undefined): number => values.filter(other => other === value).length;
  return values.filter(Boolean).toSorted((a, b) => count(b) - count(a))[0];
}

/** The new type takes the form and the prompt that most others use, so that it works at once. */
function entryFor(request: NewType, template: string, others: readonly DocumentType[]): YamlValue {
  const { layout, codeWidth = DEFAULT_CODE_WIDTH, statuses, description, tags } = request;
  const entry = {
    description,
    tags,
    layout,
    'code-width': codeWidth,
    ...(layout === 'status' && { statuses, 'initial-status': statuses?.[0] }),
    template,
    prompt: commonest(others.map(({ prompt }) => prompt)),
    'create-document-form': commonest(others.map(({ form }) => form)),
  };
  return Object.fromEntries(Object.entries(entry).filter(([, value]) => value !== undefined)) as YamlValue;
}

function checkRequest({ name, layout, statuses = [] }: NewType): void {
  checkSlug(name, 'name');
  if (/(^|-)\d+(-|$)/.test(name))
    throw new WorkbenchError(
      'invalid-input',
      `A part of "${name}" is only digits, and would be read as a document's code.`,
    );
  if (layout === 'status' && statuses.length === 0)
    throw new WorkbenchError('invalid-input', 'The status layout needs at least one status.');
  for (const status of statuses) checkSlug(status, 'status');
}

function addEntry(text: string, name: string, entry: YamlValue): string {
  const { value } = parseYaml(text);
  if (isRecord(value) && isRecord(value['document-types']) && Object.hasOwn(value['document-types'], name))
    throw new WorkbenchError('already-exists', `The type "${name}" exists already.`, { path: TYPES_PATH });
  return setYamlValue(text, ['document-types', name], entry);
}

/** Returns the changed paths. Does nothing in a vault that has no template for the rule, or that uses the rule's code for something else. */
export async function refreshRuleFile(ctx: PluginContext, vault: Vault): Promise<string[]> {
  const { types } = await vault.validConfig();
  const [source] = await vault.named(RULE_TEMPLATE);
  const path = (await vault.locate('ai-rule-3'))?.path ?? RULE_FILE;
  if (!source || path.split('/').at(-1) !== RULE_FILE.split('/').at(-1)) return [];
  const template = await ctx.files.read(source.path);
  const writes = await ctx.files.edit([
    { path, change: previous => ruleFileText(template, types, previous) },
  ]);
  return writes.map(write => write.path);
}

export async function createType(ctx: PluginContext, vault: Vault, request: NewType): Promise<DocumentType> {
  checkRequest(request);
  const { name, layout, statuses = [] } = request;
  const { types } = await vault.validConfig();
  const [given] = await vault.named(request.template ?? '');
  const templates = types.find(type => type.name === TEMPLATE_TYPE) ?? {
    name: TEMPLATE_TYPE,
    codeWidth: DEFAULT_CODE_WIDTH,
  };
  await withNextCode(ctx, templates, async code => {
    const template = given?.id ?? `${TEMPLATE_TYPE}-${code}-${name}`;
    const adding = (path: string, text: string): FileEdit => ({ path, change: present => present ?? text });
    // Git keeps no empty folder.
    const folders = layout === 'status' ? [...new Set(statuses)].map(status => `${name}/${status}`) : [name];
    await ctx.files.edit([
      { path: TYPES_PATH, change: (text = '') => addEntry(text, name, entryFor(request, template, types)) },
      ...folders.map(folder => adding(`doc/${folder}/.gitkeep`, '')),
      ...(given
        ? []
        : [
            adding(
              pathFor(TEMPLATE_TYPE, 'doc', template),
              skeleton({ name, layout, initialStatus: statuses[0] }),
            ),
          ]),
    ]);
  });
  await refreshRuleFile(ctx, vault);
  return vault.type(name);
}

export async function createTypeForAgent(
  ctx: PluginContext,
  vault: Vault,
  request: NewType,
): Promise<string> {
  const id = (await vault.validConfig()).globals.prompt;
  if (!id) throw new WorkbenchError('no-prompt', 'Set "doc-type.prompt" first.', { path: TYPES_PATH });
  const prompt = await readPrompt(ctx, vault, id);
  const { name, layout } = await createType(ctx, vault, request);
  return `doc-type: ${name}\nlayout: ${layout}\n\n${substitute(prompt, { 'doc-type': name, layout }).text}`;
}
