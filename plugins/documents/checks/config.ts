import {
  didYouMean,
  isRecord,
  parseYaml,
  problemFrom,
  type ConfigFile,
  type PluginContext,
  type Problem,
  type YamlPath,
} from '../../../src/api';
import { TYPES_PATH, documentAt, type VaultConfig } from '../contract';
import { LANGUAGE_RULES_PATH, type LanguageRules } from '../tools/languages';
import type { Vault } from '../vault';
import { configFiles, filesBelow } from '../walk';
import { isKebab } from './inspect';

type Fault = Pick<Problem, 'rule' | 'severity' | 'message'> & { at: YamlPath };

/** Maps whose keys the user names: types, agents, profiles, languages, packages, sections, actions, inputs, checks. */
const USER_NAMED =
  /^(document-types:document-types|agents:(agents|profiles)|language-rules:|packages:|dashboards\/.*:sections|actions:actions(\/.*\/input)?|checks:checks(\/.*\/env)?)$/;

const ACTIONS_PATH = '.vector/actions.yaml';
const REQUIRED_GLOBALS = ['template', 'prompt-template', 'prompt', 'create-document-type-form'];
/** Where an unknown key is legal and does nothing, so that a typo would pass in silence. */
const OPEN_MAPS: Record<string, [section: string, known: string[]]> = {
  [TYPES_PATH]: ['doc-type', [...REQUIRED_GLOBALS, 'prompt-validate-fix']],
  [ACTIONS_PATH]: ['actions', ['create-doc', 'vector-action']],
};

const error = (rule: string, at: YamlPath, message: string): Fault => ({
  rule,
  at,
  message,
  severity: 'error',
});
const dangling = (at: YamlPath, message: string): Fault => ({
  rule: 'dangling-config',
  at,
  message,
  severity: 'warning',
});

function* keyFaults(file: string, value: unknown, at: string[] = []): Generator<Fault> {
  if (!isRecord(value)) return;
  const isUserNamed = USER_NAMED.test(`${file.replace(/^\.vector\/|\.ya?ml$/g, '')}:${at.join('/')}`);
  for (const [key, child] of Object.entries(value)) {
    if (!isUserNamed && !isKebab(key))
      yield error('kebab-key', [...at, key], `The key "${key}" must be in kebab case.`);
    yield* keyFaults(file, child, [...at, key]);
  }
}

function entriesOf(value: unknown, section: string): [string, unknown][] {
  return isRecord(value) && isRecord(value[section]) ? Object.entries(value[section]) : [];
}

function* typoFaults(path: string, value: unknown): Generator<Fault> {
  const [section = '', known = []] = OPEN_MAPS[path] ?? [];
  for (const [key] of entriesOf(value, section)) {
    const hint = known.includes(key) ? '' : didYouMean(key, known);
    const message = `Unknown key "${key}" in "${section}".${hint}`;
    if (hint) yield { rule: 'config', at: [section, key], message, severity: 'warning' };
  }
}

function* unsetFaults({ types, globals }: VaultConfig): Generator<Fault> {
  for (const key of REQUIRED_GLOBALS) {
    if (!globals[key])
      yield error(
        key.endsWith('form') ? 'form-unset' : 'config',
        ['doc-type'],
        `"doc-type.${key}" is not set.`,
      );
  }
  for (const { name, form, layout, initialStatus, statuses } of types) {
    const at = ['document-types', name];
    if (!form) yield error('form-unset', at, `The type "${name}" has no "create-document-form".`);
    if (layout === 'status' && !statuses.includes(initialStatus ?? ''))
      yield dangling(
        [...at, 'initial-status'],
        `No ${name} can be created until "initial-status" is one of its statuses.`,
      );
  }
}

/** Each id that a config file names, with where it stands. */
function idsNamedIn(
  path: string,
  value: unknown,
  config: VaultConfig,
  languages: LanguageRules,
): [YamlPath, string | undefined][] {
  if (path === LANGUAGE_RULES_PATH) {
    return [...languages].flatMap(([language, prompts]) =>
      Object.entries(prompts).map(([key, id]): [YamlPath, string] => [[language, key], id]),
    );
  }
  if (path === ACTIONS_PATH) {
    return entriesOf(value, 'actions').map(([id, entry]) => [
      ['actions', id, 'prompt'],
      isRecord(entry) && typeof entry.prompt === 'string' ? entry.prompt : undefined,
    ]);
  }
  if (path !== TYPES_PATH) return [];
  return [
    ...Object.entries(config.globals).map(([key, id]): [YamlPath, string] => [['doc-type', key], id]),
    ...config.types.flatMap(({ name, template, prompt, form }) =>
      Object.entries({ template, prompt, 'create-document-form': form }).map(
        ([key, id]): [YamlPath, string | undefined] => [['document-types', name, key], id],
      ),
    ),
  ];
}

/** Governed documents beside a `.vector` folder mean that the config has gone, and not that the feature is unused. */
async function checkAbsence({ files }: PluginContext): Promise<Problem[]> {
  if (!(await files.kind('.vector')) || (await files.kind('doc')) !== 'folder') return [];
  if (!(await filesBelow(files, 'doc')).some(path => documentAt(path))) return [];
  const message = 'The file is missing, so the documents in doc/ are not checked.';
  return [{ path: TYPES_PATH, line: 1, rule: 'config', severity: 'error', message }];
}

export async function checkConfig(
  ctx: PluginContext,
  vault: Vault,
  languageRules: ConfigFile<LanguageRules>,
): Promise<Problem[]> {
  const config = await vault.config();
  if (!config.exists) return checkAbsence(ctx);
  const languages = (await languageRules.read()).value ?? new Map();
  let ids: string[] | undefined;
  /** Undefined if the document exists. */
  async function hintFor(id: string, isExact: boolean): Promise<string | undefined> {
    if (isExact ? (await vault.named(id))[0] : await vault.locate(id)) return undefined;
    return didYouMean(id, (ids ??= (await vault.items()).map(item => item.id)));
  }
  // Several types often name one form or prompt.
  const hints = new Map<string, string | undefined>();
  const problems: Problem[] = [];
  for (const path of await configFiles(ctx.files)) {
    try {
      const { value, lineOf } = parseYaml(await ctx.files.read(path));
      const faults = [
        ...keyFaults(path, value),
        ...typoFaults(path, value),
        ...(path === TYPES_PATH ? unsetFaults(config) : []),
      ];
      for (const [at, id] of idsNamedIn(path, value, config, languages)) {
        const isExact = at.at(-1) !== 'prompt' && at.at(-1) !== 'prompt-validate-fix';
        const key = `${isExact} ${id}`;
        if (id && !hints.has(key)) hints.set(key, await hintFor(id, isExact));
        if (hints.get(key) !== undefined)
          faults.push(
            dangling(at, `"${at.join('.')}" names ${id}, and there is no such document.${hints.get(key)}`),
          );
      }
      problems.push(...faults.map(({ at, ...fault }) => ({ ...fault, path, line: lineOf(at) })));
    } catch (thrown) {
      problems.push(problemFrom(thrown, path));
    }
  }
  return problems;
}
