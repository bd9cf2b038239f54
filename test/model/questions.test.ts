import { expect, it } from 'vitest';
import { askQuestions, topThree } from '../corpus/questions/measure';
import { hasCorpora } from '../support/project';
import { WITH_MEANING } from './support';

it.runIf(hasCorpora)(
  'has a right item in the top three for three questions in four',
  { timeout: 600_000 },
  async () => {
    const figures = topThree([
      await askQuestions('vector-vault', WITH_MEANING),
      await askQuestions('beans', WITH_MEANING),
    ]);
    console.table(figures);
    for (const share of Object.values(figures)) expect(share).toBeGreaterThanOrEqual(0.75);
  },
);
