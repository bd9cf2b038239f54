import { expect, it } from 'vitest';
import { measureRecall, summarize } from '../plugins/memory/quality';
import { corpora, hasCorpora } from '../support/project';
import { WITH_MEANING } from './support';

it.runIf(hasCorpora)('recalls more of LoCoMo with meaning', { timeout: 600_000 }, async () => {
  const sets = [];
  for (const name of [1, 2, 3, 4, 5].map(set => `${corpora}/recall/${set}`))
    sets.push(await measureRecall(`${name}.memories.jsonl`, `${name}.questions.jsonl`, WITH_MEANING));
  const all = summarize(sets.flat());
  console.table({
    'tuned on': summarize(sets.slice(0, 2).flat()),
    'held out': summarize(sets.slice(2).flat()),
    all,
  });
  expect(all.recall).toBeGreaterThanOrEqual(0.81);
});
