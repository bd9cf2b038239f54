// Tells the problems that a branch brought from those that its base had, whose lines, files and wording may have changed.
import type { ActionCall, PluginContext, Problem } from '../../src/api';
import { Git, type GitService } from '../git/contract';
import { Validation } from '../validation/contract';
import { TEAM_PLUGINS, problemsAt } from './base-copy';
import { textsBefore, type Branch } from './branch';

interface Finding {
  problem: Problem;
  /** The rule and the file, by a name that is the same on both sides. */
  subject: string;
  message: string;
  /** What stands on its line or, in a file that did not change, the line's number. */
  place: string | undefined;
}

/** From the surest to the loosest. A message may tell of other files, or of the state of a check. */
const MATCHES: ((finding: Finding) => string | undefined)[] = [
  ({ message, place }) => `${message}\n${place}`,
  ({ message }) => message,
  ({ place }) => place,
];

function unmatched(now: readonly Finding[], before: readonly Finding[]): Problem[] {
  const old = new Set(before);
  let left = now;
  for (const match of MATCHES) {
    const keyOf = (finding: Finding): string => `${finding.subject}\n${match(finding)}`;
    const byKey = new Map<string, Finding[]>();
    for (const finding of old)
      if (match(finding) !== undefined && !byKey.get(keyOf(finding))?.push(finding))
        byKey.set(keyOf(finding), [finding]);
    left = left.filter(finding => {
      const twin = byKey.get(keyOf(finding))?.pop();
      return !(twin && old.delete(twin));
    });
  }
  return left.map(({ problem }) => problem);
}

/** What git ignores is on no branch. */
async function withoutIgnored(git: GitService, problems: readonly Problem[]): Promise<Problem[]> {
  const input = [...new Set(problems.map(({ path }) => `./${path}\0`))].join('');
  const { stdout } = await git.attempt(['--no-literal-pathspecs', 'check-ignore', '-z', '--stdin'], {
    input,
  });
  const ignored = new Set(String(stdout).split('\0'));
  return problems.filter(({ path }) => !ignored.has(`./${path}`));
}

export async function problemsBrought(
  ctx: PluginContext,
  { fork, changes, paths }: Branch,
  call: ActionCall,
): Promise<{ problems: Problem[]; existing: number }> {
  const git = ctx.use(Git);
  const all = await withoutIgnored(git, (await ctx.use(Validation).run(false, call)).problems);
  // The base's copy may lack the team's plugins that do not run, so their faults go by their files.
  const isOfPlugin = (path: string): boolean => path.startsWith(`${TEAM_PLUGINS}/`);
  const now = [...paths].some(isOfPlugin) ? all : all.filter(({ path }) => !isOfPlugin(path));
  if (now.length === 0 || changes.length === 0) return { problems: [], existing: all.length };
  const before = await problemsAt(ctx, fork, call);

  const facts = await ctx.catalog.paths();
  const moves = new Map(changes.flatMap(({ path, oldPath }) => (oldPath ? [[oldPath, path] as const] : [])));
  function findingsOf(problems: readonly Problem[], texts: Map<string, string>, isOld: boolean): Finding[] {
    const lines = new Map([...texts].map(([path, text]) => [path, text.split('\n')]));
    const present = (path: string): string => (isOld && moves.get(path)) || path;
    return problems.map(problem => {
      const { path, line, rule, message } = problem;
      // The first line stands for the whole file.
      const written = line > 1 ? lines.get(path)?.[line - 1]?.trim() : undefined;
      return {
        problem,
        subject: `${rule}\n${facts.nameAt(present(path)) ?? present(path)}`,
        message: message.replace(/[^\s"]*[^\s".,]/g, present),
        place: paths.has(path) ? written : String(line),
      };
    });
  }
  const faulty = new Set([...before, ...now].map(({ path }) => path));
  const edited = changes.filter(({ path, oldPath = path }) => faulty.has(path) || faulty.has(oldPath));
  const texts = new Map<string, string>();
  for (const { path } of edited) texts.set(path, await ctx.files.read(path).catch(() => ''));
  const problems = unmatched(
    findingsOf(now, texts, false),
    findingsOf(before, await textsBefore(git, edited), true),
  );
  return { problems, existing: all.length - problems.length };
}
