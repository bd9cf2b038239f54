// Each tour runs commands in a project of its own. A step's words are part of its pinned line, so add steps and change none.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { StandInDaemon } from '../../plugins/memory/stand-in-daemon';
import { repositoryIn } from '../../support/git';
import { RUN } from '../sample';
import { moveCode, openEmpty, openShop } from './projects';
import type { Recorder } from './recorder';
import { runs, work } from './runs';
import { TEAM_TOURS } from './team';

const THREAD = 'cents_main/t-my35d97j-b685bc';

async function setUp(recorder: Recorder) {
  const project = await openEmpty({ '../near/.vector/document-types.yaml': '', '../near/doc/a.md': '' });
  // A registration in the real home folder would count.
  const vwb = recorder.commandLine(project, { env: { HOME: join(project.root, '../home') } });
  await vwb`task list`;
  await vwb`drift`;
  await vwb`init Shop`;
  await vwb`mcp create-project`;
  await vwb`task init`;
  await vwb`guidance install`;
  await project.write({ 'AGENTS.md': project.read('AGENTS.md').replace('-->\n', '-->\nMine.\n') });
  await vwb`guidance remove`;
  await vwb`doc create spec Login --category api`;
  await vwb`doc rename spec-1 sign-in`;
  await vwb`doc show spec-1`;
  await vwb`doc list`;
  await vwb`doc create-type memo status open closed --description Notes --tag team`;
  await vwb`doc refresh-rule`;
  await vwb`package add near file ../near`;
  await vwb`package add near file ../near`;
  await vwb`package sync`;
  await vwb`folder approve ../near --yes`;
  await project.write({
    '.vector/agents.yaml': `agents:\n  claude: { command: 'claude "<file>"' }\nprofiles:\n  code: [claude]\n`,
  });
  await vwb`agent migrate`;
  await vwb`agent register claude`;
}

async function plugins(recorder: Recorder) {
  const project = await openEmpty();
  const vwb = recorder.commandLine(project);
  await vwb`plugin new hello`;
  await vwb`plugin enable hello`;
  await vwb`plugin approve hello`;
  await vwb`plugin approve hello --yes`;
  await vwb`action run hello.hello`;
  await vwb`action run nothing`;
  await vwb`action list`;
  await vwb`plugin disable tags`;
  await vwb`tags`;
  await vwb`nothing`;
  repositoryIn(project.root);
  await vwb`doctor`;
  await project.write({ '.vector/plugins/bad/plugin.json': '{', '.vector/checks.yaml': 'checks: [' });
  await vwb`plugin list`;
  await vwb`doctor`;
}

async function documents(recorder: Recorder) {
  const shop = await openShop();
  const vwb = recorder.commandLine(shop.project);
  await vwb`doc show rfc-1`;
  await vwb`doc show nothing`;
  await vwb`doc show`;
  await vwb`doc create rfc Refunds`;
  await vwb`doc create nothing Refunds`;
  await vwb`doc status rfc-2 accepted`;
  await vwb`item list`;
  await vwb`adr create Queue`;
  await shop.project.write({ 'docs/adr/0001-a.md': '# 1. A\n' });
  await vwb`adr create Queue`;
  await vwb`item show rfc-1`;
  await vwb`item status rfc-2 dropped`;
  await vwb`item status rfc-2 nothing`;
  await vwb`item status rfc-2 accepted`;
  await vwb`doc status rfc-2 nothing`;
  await vwb`doc rename rfc-2 returns`;
  const path = 'doc/rfc/accepted/rfc-002-returns.md';
  await shop.project.write({ [path]: `${shop.project.read(path)}\n[[rfc-1.md]] [[nothing]]\n` });
  await vwb`validate --fix`;
  await vwb`links rfc-2`;
  await vwb`links rfc-1`;
  await vwb`render notes.md`;
  await vwb`render ../outside.md`;
  await vwb`search cents`;
  await vwb`index`;
  await vwb`tags`;
  await vwb`tags money`;
  await vwb`site ../site --include thread`;
  await vwb`site doc`;
  await vwb`context shop-full --budget 200`;
  await vwb`agent list`;
  await vwb`agent prompt prompts-1`;
  await vwb`agent run --profile code --prompt prompts-1`;
  await vwb`agent run --profile all --agent broken --prompt prompts-1`;
  await moveCode(shop);
  await vwb`context rfc-1`;
  await vwb`drift`;
  await vwb`agent update rfc-1 --profile code`;
  await vwb`confirm rfc-1`;
}

async function shallowClone(recorder: Recorder) {
  const shop = await openShop();
  const clone = await openEmpty();
  shop.git('clone', '-q', '--depth=1', `file://${shop.project.root}`, clone.root);
  await recorder.commandLine(clone)`drift`;
}

async function tasks(recorder: Recorder) {
  const { project } = await openShop();
  const vwb = recorder.commandLine(project);
  await vwb`task list --full`;
  await vwb`task show full`;
  await vwb`task show left`;
  await vwb`task show full epic last left`;
  await vwb`task roadmap`;
  await vwb`task create Refund -p low -d Soon --tag money --parent epic --blocking last --blocked-by side`;
  await vwb`task update full --title Cents`;
  await vwb`task update full --title Euros --if-match 0`;
  const { error } = await vwb`task update full --status completed`;
  expect(error.message).toMatch(/: vwb check run unit --for shop-full$/);
  await vwb`task claim full`;
  await vwb`task claim last`;
  await vwb`task start twin --profile code`;
  await vwb`task from rfc-1 --parent epic`;
  await vwb`task delete wish`;
  await vwb`task delete idea whim`;
  await vwb`task delete lone`;
  await vwb`task archive`;
  await vwb`task approve-cli`;
  await vwb`check run unit --for shop-full`;
  await vwb`check run red`;
  await vwb`check list`;
  await vwb`gate show shop-full`;
  await vwb`gate override shop-full --reason Urgent`;
  await vwb`gate show shop-full`;
  await vwb`check run messy`;
}

async function reviews(recorder: Recorder) {
  const shop = await openShop();
  const vwb = recorder.commandLine(shop.project);
  const { id } =
    await vwb`review comment cents_main src/pay.txt:1-2 ${'/bug Why?'} --agent robo --model m --agent-version 1`;
  await vwb`review reply cents_main ${id} ${'/nit\n```suggestion\nRound up.\n```'}`;
  await vwb`review comment cents_main src/pay.txt:1 Gone? --old`;
  await shop.project.write({
    '.vector/checks.yaml': 'gates: [{ kind: task, status: completed, require: [threads-resolved] }]',
  });
  await vwb`review reply cents_main ${id} ${'See [[shop-full]].'}`;
  await vwb`gate show shop-full`;
  await vwb`review ask cents_main ${id} --agent robo`;
  await vwb`review resolve cents_main ${id}`;
  await vwb`review show cents_main`;
  await vwb`review export cents_main`;
  await vwb`memory from ${THREAD}`;
  await vwb`review create main cents`;
  await vwb`review create nothing main`;
  await vwb`review switch cents_main`;
  await vwb`review list`;
  await vwb`review delete main_cents`;
  shop.git('mv', 'ship.mimir-workflow', 'sail.mimir-workflow');
  await vwb`review files cents_main`;
  await shop.project.write({
    '.vscode/local-reviews/old/comments.json': JSON.stringify({
      version: 1,
      sourceBranch: 'main',
      targetBranch: 'old',
      threads: [],
    }),
  });
  await vwb`review import`;
}

async function memories(recorder: Recorder) {
  const { project } = await openShop();
  const vwb = recorder.commandLine(project);
  await vwb`memory import memories.jsonl`;
  await vwb`memory add ${'EADDRINUSE: stop the old gateway.'} --file src/pay.txt --symbol charge --link rfc-1 --command make --exit-code 2`;
  await vwb`memory add password=hunter2hunter2`;
  await vwb`memory recall gateway`;
  await vwb`memory for-file src/pay.txt`;
  await vwb`memory list`;
  await vwb`memory show port-1`;
  await vwb`memory patterns`;
  await vwb`memory amend port-1 Changed`;
  await vwb`memory rate port-1 helpful`;
  await vwb`memory archive port-1`;
  await vwb`memory restore port-1`;
  const daemon = await StandInDaemon.start('main');
  onTestFinished(() => daemon.stop());
  daemon.configure(project.env);
  await project.write({ '.vector/workbench.yaml': 'plugins:\n  memory: { store: mnemonic }\n' });
  await vwb`memory start-daemon`;
}

async function workflows(recorder: Recorder) {
  const { project } = await openShop();
  const vwb = recorder.commandLine(project);
  await vwb`workflow list`;
  await vwb`workflow validate plan`;
  await vwb`workflow validate cycle.json`;
  await vwb`workflow run cycle.json`;
  await vwb`workflow run plan --agent robo`;
  const judged = await vwb`workflow run judged.json --agent planner`;
  await vwb`workflow status ${judged.id}`;
  const { id } = await vwb`workflow run ship.mimir-workflow`;
  await vwb`workflow resume ${judged.id} --agent planner`;
  await vwb`workflow approve ${id} sign --note Fine`;
  await vwb`workflow resume ${id}`;
  await vwb`workflow cancel ${id}`;
  await vwb`workflow runs`;
  await vwb`workflow log ${RUN}`;
  await vwb`workflow deliverables ${RUN}`;
  await vwb`workflow deliverables ${RUN} plan-output.md`;
  await vwb`workflow draft Ship --agent planner`;
  await vwb`workflow from epic`;
}

export const COMMAND_TOURS = [setUp, plugins, documents, shallowClone, tasks, reviews, memories, workflows];
COMMAND_TOURS.push(runs, work);
COMMAND_TOURS.push(...TEAM_TOURS);
