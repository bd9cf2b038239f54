import { join, relative, sep } from 'node:path';
import type { Problem, TextStyle } from '../../src/api';
import type { Report } from './contract';

const MOST_LINES_FOR_AGENTS = 200;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const isError = ({ severity }: Problem): boolean => severity === 'error';

export function summaryOf({ problems, fixes = [] }: Report): string {
  const errors = problems.filter(isError).length;
  const found =
    problems.length > 0
      ? `${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}.`
      : 'No problems.';
  return fixes.length > 0 ? `Made ${counted(fixes.length, 'repair')}. ${found}` : found;
}

export function forPeople(report: Report, style: TextStyle): string {
  return [
    ...(report.fixes ?? []).map(({ path, detail }) => `${path}: ${style.green('fixed')}: ${detail}`),
    ...report.problems.map(({ path, line, severity, message, rule }) => {
      const level = severity === 'error' ? style.red(severity) : style.yellow(severity);
      return `${path}:${line}: ${level}: ${message} ${style.dim(`[${rule}]`)}`;
    }),
    style.bold(summaryOf(report)),
  ].join('\n');
}

/** Workflow commands. GitHub wants paths from the top of the checkout, which the project may lie below. */
export function forGitHub(report: Report, root: string, checkout = root): string {
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string): string => data(text).replace(/[:,]/g, encodeURIComponent);
  const lines = report.problems.map(({ path, line, severity, message, rule }) => {
    const fromCheckout = relative(checkout, join(root, path)).replaceAll(sep, '/');
    const file = fromCheckout.startsWith('../') ? path : fromCheckout;
    return `::${severity} file=${property(file)},line=${line},title=${property(rule)}::${data(message)}`;
  });
  return [...lines, summaryOf(report)].join('\n');
}

/** Vector's report: config paths are relative, and all others absolute. */
export function forAgents({ problems, fixes = [] }: Report, root: string): string {
  const shown = (path: string): string => (path.startsWith('.vector/') ? path : join(root, path));
  const lineOf = (label: string, { path, line, rule, message }: Problem): string =>
    `${label}: ${shown(path)}: ${message} (line ${line}, ${rule})`;
  const lines = [
    ...problems.filter(isError).map(problem => lineOf('ERROR', problem)),
    ...fixes.map(({ path, type, detail }) => `FIXED: ${shown(path)}: ${type} (${detail})`),
    ...problems.filter(problem => !isError(problem)).map(problem => lineOf('WARN', problem)),
  ];
  if (lines.length === 0) return 'Validation passed with no issues.';
  const left = lines.length - MOST_LINES_FOR_AGENTS;
  return [
    ...(problems.some(isError) || fixes.length > 0 ? [] : ['Validation passed, with warnings.']),
    ...lines.slice(0, MOST_LINES_FOR_AGENTS),
    ...(left > 0 ? [`${counted(left, 'more line')} left out. "vwb validate" lists everything.`] : []),
  ].join('\n');
}
