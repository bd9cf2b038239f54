import schema from '../../../schemas/language-rules.schema.json';
import {
  WorkbenchError,
  isRecord,
  readFrontmatter,
  type ConfigFile,
  type PluginContext,
} from '../../../src/api';
import { filesBelow } from '../walk';

export const LANGUAGE_RULES_PATH = '.vector/language-rules.yaml';

/** By language, the id of each prompt that is set. */
export type LanguageRules = ReadonlyMap<string, Record<string, string>>;

function promptsOf(entry: unknown): Record<string, string> {
  const ids = Object.entries(isRecord(entry) ? entry : {}).map(
    ([key, id]) => [key, String(id ?? '').trim()] as const,
  );
  return Object.fromEntries(ids.filter(([, id]) => !/^(none)?$/i.test(id)));
}

export function followLanguageRules(ctx: PluginContext): ConfigFile<LanguageRules> {
  return ctx.config.file<LanguageRules>({
    path: LANGUAGE_RULES_PATH,
    schema,
    interpret: data =>
      new Map(Object.entries(data as object).map(([name, entry]) => [name.toLowerCase(), promptsOf(entry)])),
  });
}

export function handleLanguages(ctx: PluginContext, rules: ConfigFile<LanguageRules>): void {
  async function bodyOf(id: string): Promise<string> {
    const [path, ...others] = (await filesBelow(ctx.files, 'doc/prompts')).filter(file =>
      file.endsWith(`/${id}.md`),
    );
    if (!path || others.length > 0)
      throw new WorkbenchError('no-prompt', `There must be exactly one ${id}.md below doc/prompts.`, {
        path: LANGUAGE_RULES_PATH,
      });
    const text = await ctx.files.read(path);
    const frontmatter = readFrontmatter(text);
    if (!frontmatter) throw new WorkbenchError('no-prompt', 'The prompt has no frontmatter.', { path });
    return text.slice(frontmatter.bodyOffset).replaceAll('\r\n', '\n').trim();
  }

  for (const key of ['quality-gate', 'best-practices']) {
    ctx.actions.handle<{ languages: string[] }>(`language.${key}`, {
      async run(input) {
        const languages = input.languages.map(name => name.trim().toLowerCase());
        if (new Set(languages).size < languages.length)
          throw new WorkbenchError('invalid-input', 'Name each language once.');
        const { value, broken, problems } = await rules.read();
        if (!value || broken) {
          const { message = 'The file is missing.', line } = problems[0] ?? {};
          throw new WorkbenchError('config', message, { path: LANGUAGE_RULES_PATH, line });
        }
        const ids = languages.flatMap(name => value.get(name)?.[key] ?? []);
        return (await Promise.all(ids.map(bodyOf))).join('\n\n');
      },
    });
  }
}
