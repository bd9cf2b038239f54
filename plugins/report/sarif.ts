import type { Problem } from '../../src/api';
import { uriOf } from './markdown';
import type { BranchReport } from './model';

/** GitHub shows this many results of a run, and takes 10 MB. */
const MAX_RESULTS = 5000;
const MAX_MESSAGE = 400;
const LEVELS = ['error', 'warning', 'note'] as const;

type Finding = Omit<Problem, 'severity'> & { severity: (typeof LEVELS)[number] };

function findingsOf({ problems, drifted, overrides }: BranchReport): Finding[] {
  return [
    ...problems,
    ...drifted.map(({ id, path, line, state, because }): Finding => {
      const changes = because.map(reason => `${reason.path} ${reason.message}`).join('; ');
      const message = `Check that ${id} still holds, then run "vwb confirm ${id}": ${changes}.`;
      return { path, line, rule: 'drift', severity: state === 'drifted' ? 'warning' : 'note', message };
    }),
    ...overrides.map(({ id, path, line, by, reason }): Finding => {
      const message = `The gate of ${id} was overridden by ${by}: ${reason}`;
      return { path, line, rule: 'gate-override', severity: 'note', message };
    }),
  ];
}

/** In a message of SARIF, `[a](b)` is a link. */
const plain = (message: string): string =>
  [...message]
    .slice(0, MAX_MESSAGE)
    .join('')
    .replace(/\[([^[\]]*)\](?=\()/g, '\\[$1\\]');

/** SARIF 2.1.0. `prefix` is the project's folder in the repository, from whose top a forge counts paths. */
export function sarifOf(report: BranchReport, version: string, prefix: string): string {
  const findings = findingsOf(report)
    .sort((a, b) => LEVELS.indexOf(a.severity) - LEVELS.indexOf(b.severity))
    .slice(0, MAX_RESULTS);
  const rules = [...new Set(findings.map(({ rule }) => rule))];
  const results = findings.map(({ path, line, rule, severity, message }) => ({
    ruleId: rule,
    ruleIndex: rules.indexOf(rule),
    level: severity,
    message: { text: plain(message) },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(prefix + path), uriBaseId: '%SRCROOT%' },
          region: { startLine: Math.max(1, line) },
        },
      },
    ],
  }));
  return JSON.stringify({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      { tool: { driver: { name: 'Vector Workbench', version, rules: rules.map(id => ({ id })) } }, results },
    ],
  });
}
