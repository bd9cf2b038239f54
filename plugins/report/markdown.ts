import { escapeMarkdown, type Problem } from '../../src/api';
import type { BranchReport, DriftedItem, Override, ReportedItem } from './model';

/** GitHub takes 65,536 characters in the body of a pull request, and more in a step summary. */
const MAX_BYTES = 60_000;
const MAX_ROWS = 10;
const MAX_FILES = 3;

function oneLine(value: string, most: number): string {
  const characters = [
    ...value
      .slice(0, 4 * most)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
  ];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('');
}

/** No escape stops a forge from notifying `@name` or closing `#12`, so an invisible character is put inside them. */
function text(value: string, most = 120): string {
  return escapeMarkdown(oneLine(value, most))
    .replace(/\$|:(?=\/\/)|(?<=www)\.|^[-+#>]|(?<=^\d+)[.)]/gi, '\\$&')
    .replace(/\\./g, escape => (escape === '\\<' ? '&lt;' : escape))
    .replace(/@(?=\S)|[#!](?=\d)|\bGH-(?=\d)/gi, '$&\u2060');
}

function code(value: string): string {
  // The runner of GitHub Actions obeys `##[command]` anywhere in a log.
  const shown = oneLine(value, 200).replaceAll('##[', '##\u2060[');
  const fence = '`'.repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : `${fence}${shown}${fence}`;
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function someFiles(paths: readonly string[]): string {
  const rest = paths.length - MAX_FILES;
  return paths.slice(0, MAX_FILES).map(code).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

const progressOf = ({ progress }: ReportedItem): string[] =>
  progress ? [`${progress.done} of ${progress.total} done`] : [];

function evidenceOf(item: ReportedItem, isOverridden: boolean): string {
  const { evidence } = item;
  if (!evidence) return [...progressOf(item), 'no gate recorded'].join('; ');
  const { met, isStale } = evidence;
  return [
    ...(isOverridden ? ['**gate overridden**'] : []),
    ...progressOf(item),
    ...(met.length > 0 ? [`met ${met.slice(0, MAX_ROWS).map(code).join(', ')}`] : []),
    ...(isStale ? ['the code has changed since its checks ran'] : []),
  ].join('; ');
}

function changeOf({ change, status }: ReportedItem): string {
  if (change === 'status') return `now ${text(status ?? '')}`;
  const verb = change === 'added' ? 'new' : change === 'removed' ? '**deleted**' : 'edited';
  return status ? `${verb} (${text(status)})` : verb;
}

const keyOf = ({ kind, id }: Pick<ReportedItem, 'kind' | 'id'>): string => `${kind}:${id}`;

const isError = ({ severity }: Problem): boolean => severity === 'error';

function verdictOf({ passed, problems, drifted, overrides }: BranchReport): string {
  const errors = problems.filter(isError).length;
  const counts = {
    'new error': errors,
    'new warning': problems.length - errors,
    'drifted item': drifted.filter(({ state }) => state === 'drifted').length,
    'gate override': overrides.length,
  };
  const found = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? [counted(count, noun)] : []));
  if (found.length === 0) return '**Passed.** It brings no problem.';
  return `**${passed ? 'Passed, with' : 'Failed:'}** ${found.join(', ')}.`;
}

class Page {
  constructor(
    private readonly report: BranchReport,
    private readonly filesUrl: string | undefined,
  ) {}

  render(maxRows: number): string {
    const { base, problems, existing, drifted, items, overrides, notes } = this.report;
    const driftedKeys = new Set(drifted.map(keyOf));
    const overriddenKeys = new Set(overrides.map(keyOf));
    function section<Entry>(
      title: string,
      entries: readonly Entry[],
      rowOf: (entry: Entry) => string,
    ): string[] {
      const rows = entries.slice(0, maxRows).map(entry => `- ${rowOf(entry)}`);
      if (entries.length > maxRows)
        rows.push(`- and ${entries.length - maxRows} more, which \`--json\` lists`);
      return entries.length > 0 ? [`### ${title} (${entries.length})\n\n${rows.join('\n')}`] : [];
    }
    const blocks = [
      `## This branch, against ${code(base)}`,
      verdictOf(this.report),
      ...notes.map(note => `> ${note}`),
      ...section(
        'New problems',
        problems.toSorted((a, b) => Number(isError(b)) - Number(isError(a))),
        problem => this.problem(problem),
      ),
      ...section('Gate overrides', overrides, override => this.override(override)),
      ...section(
        'Tasks completed',
        items.filter(({ change }) => change === 'completed'),
        item => `${this.named(item)}: ${evidenceOf(item, overriddenKeys.has(keyOf(item)))}`,
      ),
      ...section(
        'Other tasks changed',
        items.filter(({ role, change }) => role === 'task' && change && change !== 'completed'),
        item => `${this.named(item)}: ${[changeOf(item), ...progressOf(item)].join('; ')}`,
      ),
      ...section(
        'Decisions made or changed',
        items.filter(({ role, change }) => role === 'decision' && change),
        item => `${this.named(item)}: ${changeOf(item)}`,
      ),
      ...section('Drifted', drifted, item => this.drift(item)),
      ...section(
        'Decisions and lessons on the changed code',
        items
          .filter(item => item.cites && !driftedKeys.has(keyOf(item)))
          .sort((a, b) => Number(b.role === 'decision') - Number(a.role === 'decision')),
        item => `${this.named(item)} (cites ${someFiles(item.cites ?? [])})`,
      ),
      ...section(
        'Open threads',
        items.filter(({ role }) => role === 'thread'),
        ({ title, on }) => `${text(title)}${on ? ` (${this.place(on.path, on.line)})` : ''}`,
      ),
      ...(existing > 0 ? [`Left out: ${counted(existing, 'problem')} that the base has too.`] : []),
    ];
    return `${blocks.join('\n\n')}\n`;
  }

  private problem({ severity, path, line, message, rule }: Problem): string {
    return `**${severity}** ${this.place(path, line)}: ${text(message, 300)} (${code(rule)})`;
  }

  private override({ by, reason, missing, ...item }: Override): string {
    const lacked = text(missing.join('; '), 300);
    return `${this.named(item)}: made ${text(item.status ?? '')} by ${text(by)}: “${text(reason, 300)}”. Not met: ${lacked}`;
  }

  private drift({ because, ...item }: DriftedItem): string {
    const files = someFiles(because.map(({ path }) => path));
    return item.state === 'unknown'
      ? `${this.named(item)}: may not hold for ${files}`
      : `${this.named(item)}: not confirmed since ${files} changed`;
  }

  private named(item: Pick<ReportedItem, 'id' | 'title' | 'path' | 'line' | 'change'>): string {
    const { id, title, path, line, change } = item;
    return `${change === 'removed' ? code(id) : this.linked(code(id), path, line)} ${text(title)}`;
  }

  private place(path: string, line?: number): string {
    return this.linked(code(line ? `${path}:${line}` : path), path, line);
  }

  private linked(label: string, path: string, line = 1): string {
    if (!this.filesUrl || path === '') return label;
    // A rendered Markdown file has no line numbers.
    return `[${label}](<${this.filesUrl}${uriOf(path)}${line > 1 ? `?plain=1#L${line}` : ''}>)`;
  }
}

export const uriOf = (path: string): string => path.split('/').map(encodeURIComponent).join('/');

/** `filesUrl` is where a forge shows the project's files, with a final slash. */
export function markdownOf(report: BranchReport, filesUrl?: string): string {
  const page = new Page(report, filesUrl);
  for (let rows = MAX_ROWS; ; rows--) {
    const markdown = page.render(rows);
    if (Buffer.byteLength(markdown) <= MAX_BYTES || rows === 0) return markdown;
  }
}
