import { closestMatch } from '../../src/api';
import type { Span } from './links';

/** The change to `text` that a "Did you mean" in `message` asks for, if the misspelt word is there. */
export function correctionFor(message: string, text: string): (Span & { meant: string }) | undefined {
  const [, complaint = '', meant] = /^(.*)Did you mean "([^"]+)"\?/s.exec(message) ?? [];
  if (meant === undefined) return undefined;
  const quoted = [...complaint.matchAll(/"([^"]+)"/g)].map(match => match[1] ?? '');
  const whole = quoted.find(name => text === name || text.startsWith(`${name}#`));
  if (whole) return { from: 0, to: whole.length, meant };
  const words = [...text.matchAll(/[\p{L}\p{N}_./-]+/gu)].filter(([word]) => word !== meant);
  const named = words.filter(([word]) => quoted.includes(word));
  const closest = (among: typeof words) => {
    const typo = closestMatch(
      meant,
      among.map(([word]) => word),
    );
    return among.find(([word]) => word === typo);
  };
  const word = closest(named) ?? closest(words);
  return word && { from: word.index, to: word.index + word[0].length, meant };
}
