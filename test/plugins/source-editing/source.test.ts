import { expect, it } from 'vitest';
import { complete } from '../../../plugins/source-editing/completion';
import { correctionFor } from '../../../plugins/source-editing/corrections';
import { brokenLinks } from '../../../plugins/source-editing/links';
import { openContext } from '../../support/project';
import { CACHE, VAULT, doc } from '../documents/vault';

const files = { ...VAULT, ...doc(CACHE, { body: '# Notes\n# Notes\n# Décision\n# 概要\n' }) };

it.each([
  ['[[rfc-7#‸]]', ['notes', 'notes-1', 'decision', '概要']],
  ['[[‸', expect.arrayContaining(['rfc-0007-cache]]', 'acme/rfc-0007-shared]]'])],
  ['`[[‸`', undefined],
  ['~~~sh\nif [[‸\n~~~', undefined],
  ['```vector-open-doc\nlabel: A\n‸\n```', ['doc: ', 'input: ']],
  ['```vector-query\nview: ‸\n```', ['table', 'list']],
])('completes %j', async (marked, expected) => {
  const { ctx } = await openContext({ files });
  const lines = marked.split('‸')[0].split('\n');
  const found = await complete(ctx, {
    path: CACHE,
    text: marked.replace('‸', ''),
    line: lines.length,
    column: lines.at(-1).length,
  });
  expect(found?.suggestions.map(({ insert, label }) => insert ?? label)).toEqual(expected);
});

it.each(['[[rfc‸', '[[rfc‸]', '[[rfc‸]]'])('closes %j with two brackets', async marked => {
  const { ctx } = await openContext({ files });
  const [before, after] = marked.split('‸');
  const cursor = { path: CACHE, text: before + after, line: 1, column: before.length };
  const { typed, rest, suggestions } = await complete(ctx, cursor);
  const { insert } = suggestions.find(({ label }) => label === 'rfc-0007-cache');
  expect(before.slice(0, -typed) + insert + after.slice(rest)).toBe('[[rfc-0007-cache]]');
});

it('marks broken links and anchors, and nothing in code', async () => {
  const { ctx } = await openContext({ files });
  const text = '`[[queue]]` [[queue]] [[rfc-7#notes-2]] [[rfc-7#decison|Why]]\n\n~~~\nif [[ -f x ]]\n~~~\n';
  const broken = await brokenLinks(ctx, CACHE, text);
  expect(broken.map(({ from, to, message }) => [from, correctionFor(message, text.slice(from, to))])).toEqual(
    [
      [14, { from: 0, to: 5, meant: 'rfc-0010-queue' }],
      [48, { from: 0, to: 7, meant: 'decision' }],
    ],
  );
});

it.each([
  ['Unknown key "lable" in "a". Did you mean "label"?', '  lable: labels', 2],
  ['"view" must be one of: table, list. Did you mean "list"?', 'view: lisst', 6],
  ['There is no fence "vector-qery". Did you mean "vector-query"?', '```vector-qery', 3],
])('finds the typo of %j', (message, line, from) => {
  expect(correctionFor(message, line)?.from).toBe(from);
});

it('says of a link that fits two documents what validate says', async () => {
  const text = '[[rfc-7]] [[rfc-0007-queue]]\n';
  const twin = doc(CACHE.replace('-cache', '-twin'), { body: text });
  const [path] = Object.keys(twin);
  const { ctx, project } = await openContext({ files: { ...files, ...twin } });
  const said = (await project.run('validate')).problems
    .filter(problem => problem.path === path && problem.rule.endsWith('-link'))
    .map(({ message }) => message);
  expect(said).toEqual(Array(2).fill(expect.stringMatching(/could mean.*rfc-0007-twin/)));
  expect((await brokenLinks(ctx, path, text)).map(({ message }) => message).sort()).toEqual(said.sort());
});
