import { foldAlike, type Catalog, type Problem } from '../../src/api';

/** Problems in our own files are each listed, and many alike in other tools' files are one line. */
export async function foldForeign(catalog: Catalog, problems: readonly Problem[]): Promise<Problem[]> {
  if (problems.length === 0) return [];
  const paths = await catalog.paths();
  const [own, foreign]: [Problem[], Problem[]] = [[], []];
  for (const problem of problems) (paths.isForeign(problem.path) ? foreign : own).push(problem);
  return [...own, ...foldAlike(foreign)];
}
