import { posix } from 'node:path';
import { phaseOf, type ItemLink, type ItemParser, type Outline } from '../../src/api';
import { frontmatterFaults } from '../validation/contract';
import { NUMBERED_TITLE, linesOf, statementIn, wordOf, type Statement } from './status';

/** adr-tools spells these with a "c". A partial one, like an amendment, retires nothing. */
const SUPERSEDING = /(?<!part(?:ial)?ly )\bsuper[sc]ede(d by|s)\b/i;

/** `Supersedes: ADR-3, ADR-4`, and nothing more, since more words often limit it to a part. */
const NAMED_IN_TEXT = /^[*_]*super[sc]ede(d by|s)[*_:\s]+((?:ADR\W?\d+(?:[\s,.]|and)*)+)$/i;

function namedInText({ prose }: Outline): ItemLink[] {
  return linesOf(prose.filter(({ source }) => SUPERSEDING.test(source))).flatMap(({ source, line }) => {
    const [, ending = '', names = ''] = NAMED_IN_TEXT.exec(source) ?? [];
    const type = ending.length === 1 ? 'supersedes' : 'superseded-by';
    return (names.match(/\d+/g) ?? []).map(digits => ({
      target: `adr:adr-${Number(digits)}`,
      type,
      line,
      tentative: true,
    }));
  });
}

const parse: ItemParser<unknown, Statement | null> = async ({ path, text, outline, describe }) => {
  const [parsed, description] = [await outline(), await describe()];
  const stem = posix.basename(path, '.md');
  const digits = /\d+/.exec(stem)?.[0] ?? '';
  // log4brains numbers by date, and dates repeat.
  const isDated = digits.length === 8 || /^\d{4}-\d\d-\d\d/.test(stem);
  const statement = statementIn(text, parsed);
  const status = statement && (wordOf(statement) || undefined);
  const lines = text.split('\n');
  const typeAt = (line: number): ItemLink['type'] => {
    const source = line === statement?.line ? statement.text : (lines[line - 1] ?? '');
    const [, ending] = SUPERSEDING.exec(source) ?? [];
    const isClaim = line === statement?.line || /^[\s*_-]*super/i.test(source);
    return ending && isClaim ? (ending.length === 1 ? 'supersedes' : 'superseded-by') : undefined;
  };
  const links = description.links.map(link =>
    link.type || link.tentative ? link : { ...link, type: typeAt(link.line) },
  );
  // MADR's frontmatter names the successor in text alone.
  const successor = /super[sc]eded by \W*(?:ADR\W?)?0*(\d+)/i.exec(statement?.text ?? '')?.[1];
  if (statement && successor && typeAt(statement.line))
    links.push({
      target: `adr:adr-${successor}`,
      type: 'superseded-by',
      line: statement.line,
      tentative: true,
    });
  links.push(...namedInText(parsed).filter(({ line }) => line !== statement?.line));
  const isRetired = links.some(({ type }) => type === 'superseded-by');
  return {
    items: [
      {
        ...description,
        id: isDated ? stem : `adr-${digits}`,
        name: isDated ? stem.toLowerCase() : `adr-${Number(digits)}`,
        title: description.title.replace(NUMBERED_TITLE, ''),
        role: 'decision',
        status,
        // A record that states no status is in force.
        phase: isRetired ? 'dropped' : status === undefined ? 'done' : phaseOf(status, 'decision'),
        links,
        data: statement ?? null,
      },
    ],
    problems: frontmatterFaults(text),
  };
};

export default parse;
