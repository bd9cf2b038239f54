// The text of a new record, in the dialect of the folder's latest.
import { lineEndingOf } from '../../src/api';
import { LABEL, NUMBERED_TITLE, type Statement } from './status';

const NYGARD = ['Context', 'Decision', 'Consequences'];
const MADR = ['Context and Problem Statement', 'Considered Options', 'Decision Outcome'];

export interface Sample {
  text: string;
  statement: Statement | null;
}

const FIRST: Sample = { text: '# 1. A', statement: { dialect: 'section', text: 'Accepted', line: 1 } };

/** Numbered as the sample's is, such as `7. Title` or `ADR-0007: Title`. */
function headingOf({ text }: Sample, title: string, number: number): string {
  const [, prefix = '', digits, gap = ''] =
    NUMBERED_TITLE.exec(/^\uFEFF?# +(.*)/m.exec(text)?.[1] ?? '') ?? [];
  if (digits === undefined) return `# ${title}`;
  return `# ${prefix}${`${number}`.padStart(digits.length, '0')}${gap}${title}`;
}

/** The status and the date, as the list, table or labelled lines that the sample has below its title. */
function factsOf(text: string, statement: Statement, date: string): string {
  const lines = text.split(/\r?\n/).slice(0, statement.line);
  const line = lines.at(-1) ?? '';
  const status = /^\P{L}*\p{Lu}/u.test(statement.text) ? 'Proposed' : 'proposed';
  if (line.trimStart().startsWith('|')) {
    const top = lines.findLastIndex(one => !one.trimStart().startsWith('|')) + 1;
    const rows = [`| Status | ${status} |`, `| Date | ${date} |`];
    const head = top < lines.length - 1 ? lines[top] : rows.shift();
    return [head, '| --- | --- |', ...rows].join('\n');
  }
  const marker = /^[*+>-] +/.exec(line)?.[0] ?? '';
  const label = marker + (new RegExp(LABEL, 'i').exec(line)?.[0] ?? 'Status:');
  const gap = /^[*+-]/.test(marker) ? '\n' : `\n${marker.trim()}\n`;
  return `${label} ${status}${gap}${label.replace(/status/i, 'Date')} ${date}`;
}

/** `title` is Markdown. Without a sample, the record is laid out as adr-tools does it. */
export function recordText(title: string, number: number, sample = FIRST): string {
  const { text, statement } = sample;
  const date = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const heading = headingOf(sample, title, number);
  const head =
    statement?.dialect === 'section'
      ? [heading, `Date: ${date}`, '## Status', 'Proposed']
      : statement?.dialect === 'bullet'
        ? [heading, factsOf(text, statement, date)]
        : [`---\nstatus: proposed\ndate: ${date}\n---`, heading];
  const isNygard = statement?.dialect === 'section' || /^## (Context|Decision)\s*$/m.test(text);
  const sections = (isNygard ? NYGARD : MADR).map(name => `## ${name}`);
  return `${[...head, ...sections].join('\n\n')}\n`.replaceAll('\n', lineEndingOf(text));
}
