// Writes a group's figures between its markers in docs/performance.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { fromRoot } from '../../scripts/build/paths.mjs';

const PAGE = fromRoot('docs/performance.md');

function tableOf(full, small, sizes) {
  const rows = [...full.figures].map(([name, { figure, bound, isMiss }]) => [
    name,
    ...(small ? [small.figures.get(name)?.figure ?? ''] : []),
    isMiss ? `**${figure}**` : figure,
    bound,
  ]);
  const head = ['Measure', ...(small ? sizes : ['Figure']), 'Target'];
  return [head, head.map(() => '-'), ...rows].map(cells => `| ${cells.join(' | ')} |`).join('\n');
}

export async function writeFigures(group, full, small, sizes = ['1,000', '10,000']) {
  const [start, end] = [`<!-- ${group} -->`, `<!-- end of ${group} -->`];
  const text = readFileSync(PAGE, 'utf8');
  if (!text.includes(start) || !text.includes(end)) throw new Error(`${PAGE} lacks ${start} or ${end}.`);
  const filled = [
    text.slice(0, text.indexOf(start)) + start,
    tableOf(full, small, sizes),
    text.slice(text.indexOf(end)),
  ];
  writeFileSync(PAGE, await format(filled.join('\n\n'), { ...(await resolveConfig(PAGE)), filepath: PAGE }));
}
