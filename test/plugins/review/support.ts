import { ReviewsToken } from '../../../plugins/review/reviews';
import { repositoryIn } from '../../support/git';
import { openContext } from '../../support/project';

export const ID = 'fix-tax_main';
export const FILE = `.vscode/lighthouse-reviews/${ID}/comments.json`;
export const TAX = 'export function tax(net) {\n  const due = net * rate;\n  return round(due);\n}\n';

/** The branch `fix/tax`, checked out and under review. */
export async function openReview(options = {}) {
  const { project, ctx } = await openContext({ requires: ['review'], ...options });
  const repository = repositoryIn(project.root);
  repository.commit({
    'tax.js': 'export function tax(net) {\n  return net * rate;\n}\n',
    'old.txt': 'one\ntwo\nthree\n',
    'gone.txt': 'bye\n',
  });
  repository.git('checkout', '-q', '-b', 'fix/tax');
  repository.commit({ 'tax.js': TAX });
  await project.run('review.create', { source: 'fix/tax', target: 'main' });
  return {
    ...repository,
    project,
    ctx,
    reviews: ctx.use(ReviewsToken),
    comment: (place, body, rest = {}) => project.run('review.comment', { id: ID, place, body, ...rest }),
    threads: async () => (await project.run('review.show', { id: ID })).threads,
  };
}
