import { posix } from 'node:path';
import { textList, type Description, type Outline } from '../../api';

const CODE_SPAN = /(?<!`)`([^`\s]{3,200})`(?!`)/g;
/** `src/pay.ts`, `pay.ts:12` or `src/pay/`, and no call, glob, address or flag. */
const SOURCE_PATH = /^(?:\.?\/)?([\p{L}\p{N}_.@[\]()+-]+(?:\/[\p{L}\p{N}_.@[\]()+-]+)*\/?)(?::\d[\d:-]*)?$/u;

export function describe(path: string, outline: Outline, first = 1, last = Infinity): Description {
  const isIn = ({ line }: { line: number }): boolean => first <= line && line <= last;
  const { title, status, tags, files } = (first === 1 && outline.frontmatter?.fields) || {};
  const cited = outline.prose.filter(isIn).flatMap(({ source, line }) =>
    [...source.matchAll(CODE_SPAN)].flatMap(({ 1: code = '', index }) => {
      const named = SOURCE_PATH.exec(code)?.[1];
      if (!named || !/\/|\.[a-z]\w*$/i.test(named) || named.includes('..')) return [];
      const at = line + source.slice(0, index).split('\n').length - 1;
      return [{ target: `/${named}`, line: at, tentative: true, type: 'cites' as const }];
    }),
  );
  const heading = outline.headings.find(isIn);
  return {
    title: (typeof title === 'string' && title.trim()) || heading?.text || posix.parse(path).name,
    ...(typeof status === 'string' && status.trim() !== '' && { status: status.trim() }),
    tags: textList(tags),
    files: textList(files),
    links: [...outline.links.filter(isIn).map(({ syntax: _syntax, ...link }) => link), ...cited],
    checklist: outline.checklist.filter(isIn),
  };
}
