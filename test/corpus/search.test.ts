import { expect, it } from 'vitest';
import { askQuestions, topThree } from './questions/measure';

it('has a right item in the top three for most questions in other words', async () => {
  const figures = topThree([await askQuestions('vector-vault'), await askQuestions('beans')]);
  console.table(figures);
  expect(figures.all).toBeGreaterThanOrEqual(0.65);
  expect(figures['held-out']).toBeGreaterThanOrEqual(0.66);
});
