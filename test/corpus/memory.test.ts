import { expect, it } from 'vitest';
import { measureRecall, summarize } from '../plugins/memory/quality';
import { corpora } from '../support/project';

const TUNED_ON = [1, 2];
const HELD_OUT = [3, 4, 5];

it('recalls more of LoCoMo than plain BM25, also on the sets that the ranking was hardly tuned on', async () => {
  const sets = new Map();
  for (const set of [...TUNED_ON, ...HELD_OUT]) {
    const name = `${corpora}/recall/${set}`;
    sets.set(set, await measureRecall(`${name}.memories.jsonl`, `${name}.questions.jsonl`));
  }
  const over = numbers => summarize(numbers.flatMap(set => sets.get(set)));
  const figures = { 'tuned on': over(TUNED_ON), 'held out': over(HELD_OUT), all: over([...sets.keys()]) };
  console.table(figures);
  expect(figures.all.questions).toBe(997);
  expect(figures.all.recall).toBeGreaterThanOrEqual(0.78);
  for (const { recall, plainRecall } of Object.values(figures)) {
    expect(recall).toBeGreaterThanOrEqual(0.765);
    expect(recall).toBeGreaterThan(plainRecall);
  }
}, 180_000);
