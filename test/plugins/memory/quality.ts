// Recall@10 of our ranking and of plain BM25, on one set of memories and questions.
import { readFileSync } from 'node:fs';
import { stem } from 'porter2';
import { openProject } from '../../support/project';

export const linesOf = file =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
const wordsOf = text => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map(stem);

/** Okapi BM25 with the usual constants, on stemmed words. It sees the cited paths too, as ours does. */
function plainBm25(memories) {
  const texts = memories.map(({ content, files = [] }) => wordsOf([content, ...files].join(' ')));
  const meanLength = texts.flat().length / texts.length;
  return question => {
    const scores = texts.map(() => 0);
    for (const word of new Set(wordsOf(question))) {
      const counts = texts.map(text => text.filter(other => other === word).length);
      const holders = counts.filter(Boolean).length;
      const idf = Math.max(1e-6, Math.log((texts.length - holders + 0.5) / (holders + 0.5)));
      for (const [i, count] of counts.entries())
        scores[i] += (idf * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * texts[i].length) / meanLength));
    }
    return memories
      .map(({ id }, i) => ({ id, score: scores[i] }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, 10);
  };
}

export const mean = values => values.reduce((sum, value) => sum + value, 0) / values.length;

/** For each question and ranking: the share of its answers in the first ten, and the reciprocal rank of the first. */
export async function measureRecall(memoriesFile, questionsFile, indexOptions = {}) {
  const project = await openProject();
  await project.run('memory.import', { file: memoriesFile });
  await project.run('index.update', indexOptions);
  const baseline = plainBm25(linesOf(memoriesFile));
  const results = [];
  for (const { question, answers } of linesOf(questionsFile)) {
    const judge = hits => ({
      recall: answers.filter(id => hits.some(hit => hit.id === id)).length / answers.length,
      reciprocalRank: 1 / (hits.findIndex(({ id }) => answers.includes(id)) + 1 || Infinity),
    });
    results.push({
      ours: judge(await project.run('memory.recall', { query: question, limit: 10 })),
      plain: judge(baseline(question)),
    });
  }
  return results;
}

export function summarize(results) {
  const of = (side, measure) => Number(mean(results.map(result => result[side][measure])).toFixed(3));
  return {
    questions: results.length,
    recall: of('ours', 'recall'),
    plainRecall: of('plain', 'recall'),
    mrr: of('ours', 'reciprocalRank'),
    plainMrr: of('plain', 'reciprocalRank'),
  };
}
