// A project with real agent CLIs that talk to a scripted model. It works only inside scripts/agents/run.mjs.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { AgentLauncher } from '../../../plugins/agent-launcher/contract';
import { writeFiles } from '../../../src/testing/fixtures';
import { agentsYaml } from '../../support/agents';
import { repositoryIn } from '../../support/git';
import { programPath, vwb } from '../../support/programs';
import { openContext } from '../../support/project';
import { CLIS } from './clis';
import { startModel } from './model';

if (!process.env.VWB_RIG || Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error('Real agents run only in the rig. Use "npm run test:agents".');

/** 1,000 lines and about 62 KB, with what agents and shells are known to rewrite. */
export const LONG_PROMPT = Array.from(
  { length: 1000 },
  (_, index) => `${index + 1}. left-pad@1.3.0 "a" 'b' $HOME $(id) \`c\` \\n  é 100% <x> !!`,
).join('\n');

/** A scratch HOME in which each of `clis` is pointed at `model`. `trust` replaces the folders that they trust. */
export function scratchHome(model, clis: string[]) {
  // Codex refuses a home inside the temp folder.
  const HOME = mkdtempSync(join(process.env.VWB_RIG, 'home-'));
  const trust = (...folders: string[]) => {
    for (const cli of clis) writeFiles(HOME, CLIS[cli].home(model.urlFor(cli), folders));
  };
  trust();
  // A login shell, such as the one that the editor asks, would otherwise put this machine's programs on the PATH.
  writeFiles(HOME, { '.profile': `export PATH='${process.env.PATH}'\n` });
  const env = Object.assign({ HOME }, ...clis.map(cli => CLIS[cli].env(model.urlFor(cli))));
  return { env, trust };
}

/**
 * A committed project whose agents.yaml has the stock command of each of `clis`, unless `agents` replaces them.
 * This process takes on its HOME, so tests of one file must not run concurrently.
 */
export async function openRig(
  clis: string[],
  { files = {}, agents = undefined, trusted = true, git: hasGit = true, ui = undefined } = {},
) {
  const model = await startModel();
  onTestFinished(model.stop);
  const { env, trust } = scratchHome(model, clis);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  const stock = Object.fromEntries(clis.map(cli => [cli, { command: CLIS[cli].command }]));
  const all = { '.vector/agents.yaml': agentsYaml(agents ?? stock), ...files };
  const { project, ctx } = await openContext({ files: all, ui, requires: ['agent-launcher'] });
  const { root } = project;
  const repository = hasGit ? repositoryIn(root) : undefined;
  repository?.commit(all);
  if (trusted) trust(root);

  return {
    model,
    project,
    root,
    home: env.HOME,
    git: repository?.git,
    ctx,
    launcher: ctx.use(AgentLauncher),
    read: (path: string, folder = root) => readFileSync(join(folder, path), 'utf8'),
    /** The command line as a real process, with its own folders in the scratch HOME. */
    vwb: (args: string[], cwd = root) => vwb({ root: cwd, env: {} }, args),

    addWorktree() {
      const folder = join(env.HOME, 'worktrees/one');
      repository.git('worktree', 'add', '-q', folder);
      return folder;
    },

    /** Runs the command line on a terminal of its own. */
    terminal(args: string[]) {
      const tmux = (...words: string[]) =>
        execFileSync('tmux', ['-S', join(env.HOME, 'tmux'), ...words], { cwd: root, encoding: 'utf8' });
      tmux('new-session', '-d', '-x', '160', '-y', '50', 'sh');
      tmux('set-option', '-g', 'remain-on-exit', 'on');
      tmux('respawn-pane', '-k', process.execPath, programPath(), ...args);
      const screen = () => tmux('capture-pane', '-p');
      onTestFinished(({ task }) => {
        if (task.result?.state === 'fail') console.log(screen());
        tmux('kill-server');
      });
      return { screen, press: (...keys: string[]) => void tmux('send-keys', ...keys) };
    },
  };
}
