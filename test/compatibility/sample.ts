// The samples were written by version 0.1, with one file of each format. They are never edited: a later format gets a sample of its own.
import { repositoryIn } from '../support/git';
import { vwb } from '../support/programs';
import { openContext, repository } from '../support/project';

export const SAMPLE = `${repository}test/compatibility/sample-0.1`;
/** As `vwb init` began it, with the formats and fields that the first lacks. */
export const STARTER = `${SAMPLE}-starter`;
export const RFC = 'doc/rfc/accepted/rfc-001-money-in-cents.md';
export const RUN = 'run-20261225-153025-e91ef6';
export const MEMORY = 'the-gateway-wants-cents-179f70f9d15a';

/** With the history that its review and evidence speak of. */
export async function openSample(options = {}) {
  const { project, ctx } = await openContext({ copyFrom: SAMPLE, allowPlugins: true, ...options });
  const { git, commit } = repositoryIn(project.root);
  const code = project.read('src/pay.txt');
  await project.write({ 'src/pay.txt': 'Charge in cents.\n' });
  git('add', '-A');
  git('commit', '-qm', 'Start');
  git('checkout', '-qb', 'cents');
  commit({ 'src/pay.txt': code });
  const json = async line => (await vwb(project, [...line.split(' '), '--json', '--allow-plugins'])).json;
  return { project, ctx, git, json };
}
