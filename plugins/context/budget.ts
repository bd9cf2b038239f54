const CUT = '\n[…]';

/** An estimate, since each model counts in its own way: four ASCII characters to a token, and one for any other. */
export function tokensOf(text: string): number {
  const others = text.match(/[\u0080-\uffff]/g)?.length ?? 0;
  return Math.ceil((text.length - others) / 4) + others;
}

/** The start of a text, ending at a line's end where that loses little. */
export function cutTo(text: string, tokens: number): string {
  if (tokensOf(text) <= tokens) return text;
  let end = 0;
  for (let room = tokens - tokensOf(CUT); end < text.length; end++) {
    room -= text.charCodeAt(end) < 128 ? 0.25 : 1;
    if (room < 0) break;
  }
  const lineEnd = text.lastIndexOf('\n', end);
  const kept = text
    .slice(0, lineEnd > end * 0.7 ? lineEnd : end)
    .replace(/[\ud800-\udbff]$/, '')
    .trimEnd();
  return kept === '' ? '' : kept + CUT;
}

const TICKED = /(?:^[-*+] \[[xX]\] .*(?:\n|$)){2,}/gm;

export function withoutTicked(text: string): string {
  return text.replace(TICKED, run => `- [x] (${run.trimEnd().split('\n').length} ticked)\n`).trimEnd();
}

/** The marks that would close a code fence which is open at the end of `text`. */
function openFence(text: string): string {
  let open = '';
  for (const [, marks = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)/gm)) {
    if (open === '') open = rest.includes('`') ? '' : marks;
    else if (marks.startsWith(open) && rest.trim() === '') open = '';
  }
  return open;
}

/** Cuts Markdown, and leaves no fence open to swallow what follows. */
export function shorten(text: string, tokens: number): string {
  const whole = cutTo(text, tokens);
  if (openFence(whole) === '') return whole;
  const kept = cutTo(text, tokens - tokensOf(`\n${openFence(whole)}`));
  const closed = `${kept}\n${openFence(kept)}`.trimEnd();
  return tokensOf(closed) <= tokens ? closed : kept;
}

/** Divides `room` by weight. What a short text does not need goes to the others. */
export function shareOut(room: number, claims: readonly { size: number; weight: number }[]): number[] {
  const shares = claims.map(() => 0);
  let weights = claims.reduce((sum, { weight }) => sum + weight, 0);
  const modestFirst = [...claims.entries()].sort(([, a], [, b]) => a.size / a.weight - b.size / b.weight);
  for (const [index, { size, weight }] of modestFirst) {
    const share = Math.min(size, Math.floor((room * weight) / weights));
    [shares[index], room, weights] = [share, room - share, weights - weight];
  }
  return shares;
}
