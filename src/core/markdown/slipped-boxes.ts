// Boxes that Markdown does not read as such, because of a slip around them. A gate must count them all the same.
import type { Token } from 'markdown-it';
import { BOX, type Outline } from '../../api';

type Checklist = Outline['checklist'];

/** The bracket after a list marker, which is quicker to search for than the marker. `*[…]*` is emphasis. */
const AFTER_MARKER = /\[(?<=^[ \t>]{0,80}(?:[-+]|\d+[.)]|\*(?!\[[^ xX\]]))[ \t]{0,8}\[)/m;
const FENCE_OPENING = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,}) *[a-z]/i;

function boxesIn(lines: readonly string[], firstLine: number): Checklist {
  return lines.flatMap((text, index) => {
    const at = text.search(AFTER_MARKER);
    const [box, mark] = (at >= 0 && BOX.exec(text.slice(at))) || [];
    return box && text[at + box.length] !== ':'
      ? [{ done: mark?.toLowerCase() === 'x', line: firstLine + index }]
      : [];
  });
}

/** Those that lack a space, as in `-[ ] a`, and those whose indentation or number runs them into the line above. */
export function boxesInProse(source: string, line: number): Checklist {
  if (!source.includes('[') || !AFTER_MARKER.test(source)) return [];
  // Only a heading or a table cell can start with a proper marker, and neither holds a list.
  return boxesIn(source.replace(/^\S+[ \t]+\[/, '').split('\n'), line);
}

/** Those below a fence that was never closed. It runs to the end of its container, or swallows the next fence. */
export function boxesInFence({ map, content, markup }: Token, line: number): Checklist {
  if (!map || !AFTER_MARKER.test(content)) return [];
  const lines = content.replace(/\n$/, '').split('\n');
  const next = lines.findLastIndex(text => FENCE_OPENING.exec(text)?.[1]?.startsWith(markup));
  const runsToEnd = lines.length === map[1] - map[0] - 1;
  return boxesIn(runsToEnd ? lines : lines.slice(0, Math.max(next, 0)), line + 1);
}
