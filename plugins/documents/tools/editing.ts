import { isAbsolute, posix } from 'node:path';
import { WorkbenchError, lineEndingOf, readFrontmatter, type PluginContext } from '../../../src/api';
import { PACKAGES_FOLDER, type DocumentFile } from '../contract';
import { TEMPLATE_TYPE } from '../names';
import { findByAddress, type Address } from '../reading';
import type { Vault } from '../vault';
import { applyPatch, parsePatch, type PatchFormat } from './patch';

interface PatchInput extends Address {
  patch?: string;
  format?: PatchFormat;
  git_diff?: string;
}

function checkReplacement(content: string, file: DocumentFile): void {
  const refusal = (reason: string): WorkbenchError => new WorkbenchError('bad-content', reason);
  if (content.startsWith('\uFEFF')) throw refusal('The content starts with a byte order mark. Remove it.');
  const fields = readFrontmatter(content)?.fields;
  if (!fields) throw refusal('The content must start with frontmatter between two "---" lines.');
  if (file.type === TEMPLATE_TYPE) return;
  for (const key of ['id', 'type', 'code', 'slug'] as const) {
    if (fields[key] !== file[key])
      throw refusal(`The field "${key}" must be "${file[key]}", as in the file's name.`);
  }
}

export function handleEditing(ctx: PluginContext, vault: Vault): void {
  const target = (address: Address): Promise<DocumentFile> => findByAddress(ctx, vault, address);

  async function write({ path }: DocumentFile, change: (text: string) => string): Promise<string> {
    return `path: ${await ctx.files.absolute(path)}\n\n${await ctx.files.update(path, change)}`;
  }

  function names(written: string, { path, id, package: owner }: DocumentFile, format: PatchFormat): boolean {
    const slashed = posix.normalize(written.replaceAll('\\', '/'));
    if (format === 'unified') return posix.basename(slashed) === `${id}.md`;
    if (isAbsolute(written)) return ctx.files.relative(written) === path;
    return slashed === path || `${PACKAGES_FOLDER}/${owner}/${slashed}` === path;
  }

  ctx.actions.handle<PatchInput>('doc.patch', {
    async run(input) {
      const text = input.patch || input.git_diff;
      if (!text || (input.patch && input.git_diff))
        throw new WorkbenchError('invalid-input', 'Give either "patch" or "git_diff".');
      const format = input.git_diff ? 'unified' : (input.format ?? 'apply_patch');
      const file = await target(input);
      const patch = parsePatch(text, format);
      const other = patch.paths.find(path => !names(path, file, format));
      if (other !== undefined)
        throw new WorkbenchError('bad-patch', `The patch is for ${other}, but the document is ${file.path}.`);
      return write(file, present => applyPatch(present, patch));
    },
  });

  ctx.actions.handle<Address & { content: string }>('doc.replace', {
    async run({ content, ...address }) {
      const file = await target(address);
      checkReplacement(content, file);
      return write(file, present => content.replace(/\r?\n/g, lineEndingOf(present)));
    },
  });
}
