// What the first release found, by scanning the files for each word. It must still be found, and first.
import { expect, it } from 'vitest';
import { memos } from '../../support/memos';
import { openProject } from '../../support/project';

const files = memos(
  ['Notes', 'The lruCache is small. Use a+b (twice), see src/pay/tax_rate.ts and x => y.'],
  ['Plans', 'We cache pages, then\nretry the login. Retry, then wait. A b c.'],
  ['Cache', 'Eviction, by XMLHttpRequest and MAXRETRYCOUNT, since v1.10.', 'reviewed_by: herders\n'],
  ['Décision', 'Un cafe\u0301 in der Straße, Zoë’s. Привет, ＡＢＣ.', 'tags: [storage]\n'],
  ['概要', '我们需要修复登录问题。データベースを使う。안녕하세요 iPhone版'],
  ['录音', '登山记录。ベッドとスープ。'],
  ['Grammar', 'The C++ parser (old) fails with ERR_PARSE_42.\n\n```sh\n# rebuild\nmake --no-cache\n```'],
);

const FOUND = {
  'memo-3': ['Cache'],
  'memo-003-m': ['Cache'],
  'document:memo-003-m': ['Cache'],
  storage: ['Décision'],
  '"then retry"': ['Plans'],
  '"retry then"': [],
  '"hen retr"': ['Plans'],
  '"the login" pages': ['Plans'],
  lru: ['Notes'],
  ruCa: ['Notes'],
  lrucache: ['Notes'],
  http: ['Cache'],
  retrycount: ['Cache'],
  tax_rate: ['Notes'],
  'pay/tax': ['Notes'],
  'rate.ts': ['Notes'],
  PARSE_4: ['Grammar'],
  '--no-cache': ['Grammar'],
  rebuild: ['Grammar'],
  '1.10': ['Cache'],
  reviewed_by: ['Cache'],
  'reviewed_by:': ['Cache'],
  herd: ['Cache'],
  'a+b': ['Notes'],
  '=>': ['Notes'],
  'C++': ['Grammar'],
  'C#': [],
  decision: ['Décision'],
  CAFÉ: ['Décision'],
  strasse: ['Décision'],
  "zoe's": ['Décision'],
  ПРИВ: ['Décision'],
  abc: ['Décision'],
  évictión: ['Cache'],
  登录: ['概要'],
  修复登录问题: ['概要'],
  修: ['概要'],
  题: ['概要'],
  ベース: ['概要'],
  하세: ['概要'],
  phone版: ['概要'],
  '.*': [],
  '\\ [ "': [],
};

it.each(['before', 'after'])(
  'finds ids, phrases, parts of identifiers and text without spaces, %s indexing',
  async when => {
    const project = await openProject({ files });
    if (when === 'after') await project.run('index.update');
    for (const [query, titles] of Object.entries(FOUND)) {
      const hits = await project.run('catalog.search', { query });
      expect
        .soft(
          hits.map(({ title }) => title),
          query,
        )
        .toEqual(titles);
    }
  },
);

it('follows the item of a short id with those that mention it in full', async () => {
  const project = await openProject({
    files: memos(['Money', 'In cents.'], ['Totals', 'As [[memo-001-m]] says.'], ['Other', 'Nothing.']),
  });
  const hits = await project.run('catalog.search', { query: 'memo-1' });
  expect(hits.map(({ title }) => title)).toEqual(['Money', 'Totals']);
});
