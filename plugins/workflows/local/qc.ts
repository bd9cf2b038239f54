import type { QcResult } from '../contract';

const HEADING = /^[#* \t]*(QC VERDICT|SCORE|FEEDBACK|ISSUES FOUND|REQUIRED FIXES)[* \t]*:/gim;
const MAX_FEEDBACK = 4000;
const MAX_BULLETS = 20;
const MAX_BULLET = 500;

/** Its first line is no verdict, so an agent that repeats its prompt passes nothing. */
export const QC_FORMAT = `### QC VERDICT: PASS or FAIL
### SCORE: 0 to 100
### FEEDBACK:
A few sentences.
### ISSUES FOUND:
- One to a line.
### REQUIRED FIXES:
- One to a line.`;

function bulletsOf(text = ''): string[] {
  const bullets = [...text.matchAll(/^[ \t]*[-*] +(.+)/gm)].slice(0, MAX_BULLETS);
  return bullets.map(([, bullet = '']) => bullet.trim().slice(0, MAX_BULLET));
}

/** Only the last verdict counts, since a reviewer may quote a worker who wrote its own. No verdict is a fail. */
export function parseReview(reply: string): QcResult {
  const headings = [...reply.matchAll(HEADING)];
  const sections = new Map(
    headings.map((match, place) => [
      match[1]?.toUpperCase(),
      reply
        .slice(match.index + match[0].length, headings[place + 1]?.index)
        .replace(/^\*+(?=\s)/, '')
        .trim(),
    ]),
  );
  const [verdictLine = '', ...remarks] = (sections.get('QC VERDICT') ?? '').split('\n');
  const verdict = /^[^a-z]*(PASS|FAIL)(?:ED)?\b(?!.*\b(?:PASS|FAIL)\b)/i.exec(verdictLine.slice(0, 200))?.[1];
  if (!verdict)
    return {
      passed: false,
      score: 0,
      feedback: 'The reviewer gave no verdict.',
      issues: [],
      requiredFixes: [],
    };
  const passed = verdict.toUpperCase() === 'PASS';
  const score = /\d+/.exec(sections.get('SCORE') ?? '')?.[0];
  return {
    passed,
    score: Math.min(100, Number(score ?? (passed ? 100 : 0))),
    feedback: (sections.get('FEEDBACK') ?? remarks.join('\n').trim()).slice(0, MAX_FEEDBACK),
    issues: bulletsOf(sections.get('ISSUES FOUND')),
    requiredFixes: bulletsOf(sections.get('REQUIRED FIXES')),
  };
}
