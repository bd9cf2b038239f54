import { linesOf, mean } from '../../plugins/memory/quality';
import { corpora, openProject, repository } from '../../support/project';

/** For each half of the questions about a corpus, whether each has a right item in its top three. */
export async function askQuestions(corpus, indexOptions = {}) {
  const project = await openProject({ copyFrom: `${corpora}/${corpus}` });
  await project.run('index.update', indexOptions);
  const results = { tuning: [], 'held-out': [] };
  for (const [half, found] of Object.entries(results)) {
    const asked = linesOf(`${repository}test/corpus/questions/${half}.jsonl`).filter(
      line => line.corpus === corpus,
    );
    for (const { question, answers } of asked) {
      const hits = await project.run('catalog.search', { query: question, limit: 3 });
      found.push(Number(hits.some(({ id }) => answers.some(answer => id.startsWith(answer)))));
    }
  }
  return results;
}

export function topThree(results) {
  const share = (...halves) =>
    Number(mean(results.flatMap(result => halves.flatMap(half => result[half]))).toFixed(3));
  return { tuning: share('tuning'), 'held-out': share('held-out'), all: share('tuning', 'held-out') };
}
