import type { NewMemory } from './contract';

const MAX_CONCEPTS = 6;
/** Folder and file names that say nothing about the subject. */
const GENERIC = new Set(
  `and app apps assets bin build cache cmd common core data dist doc docs for gen generated helpers index internal lib main
  mod out packages pkg public readme res root spec src static target temp test tests the tmp types util utils vendor`.split(
    /\s+/,
  ),
);

/** `src/billing/taxRate.ts` gives `billing` and `taxrate`, as a Mnemonic daemon would. */
export function conceptsOfPath(path: string): string[] {
  const pieces = path
    .replace(/\.[^./]*$/, '')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  return [...new Set(pieces)].filter(
    piece => piece.length > 2 && !/^[\dx]+$/.test(piece) && !GENERIC.has(piece),
  );
}

/** Those that a memory was given, else its #hashtags and the names in its files' paths. */
export function conceptsOf({ concepts, content, files = [] }: NewMemory): string[] {
  if (concepts) return concepts;
  const prose = content.replace(/```[^]*?(?:```|$)|`[^`\n]*`/g, '');
  const hashtags = prose.toLowerCase().match(/(?<=(?:^|\s)#)(?![a-f\d]{3,8}\b)\p{L}[\p{L}\p{N}-]+/gu) ?? [];
  return [...new Set([...hashtags, ...files.flatMap(conceptsOfPath)])].slice(0, MAX_CONCEPTS);
}
