import { expect, it } from 'vitest';
import { forGitHub } from '../../../plugins/validation/output';
import { connectMcp, vwb } from '../../support/programs';
import { inlinePlugin, openContext, openProject } from '../../support/project';

const problem = (path, line = 1) => ({
  path,
  line,
  rule: 'todo',
  severity: 'warning',
  message: 'Left to do.',
});
const withRules = make =>
  inlinePlugin({ id: 'team', optional: ['validation'], activateOn: ['validation'] }, ctx => {
    for (const rule of make(ctx)) ctx.own(ctx.useOptional('validation').addRule(rule));
  });

it('gathers rules and config faults in a stable order, and survives a rule that throws', async () => {
  const plugin = withRules(ctx => {
    ctx.config.file({ path: 'c.yaml' });
    return [
      { id: 'a', check: () => Promise.reject(new Error('Boom')) },
      { id: 'b', check: () => [problem('b.md', 10), problem('b.md', 9), problem('a.md'), problem('a.md')] },
    ];
  });
  const project = await openProject({ plugins: [plugin], files: { 'c.yaml': 'a: [' } });
  expect(
    (await project.run('validate')).problems.map(({ path, line, rule }) => `${path}:${line} ${rule}`),
  ).toEqual([
    '.vector/workbench.yaml:1 rule-failed',
    'a.md:1 todo',
    'b.md:9 todo',
    'b.md:10 todo',
    'c.yaml:1 yaml-syntax',
  ]);
});

it('repairs only when asked, and drops a mended finding from Problems', async () => {
  const fix = { path: 'a.md', type: 'finish', detail: 'Done' };
  const plugin = withRules(({ files }) => [
    {
      id: 'todo',
      check: async () => ((await files.read('a.md')) === 'TODO' ? [problem('a.md')] : []),
      repair: () => files.update('a.md', () => 'done').then(() => [fix]),
    },
  ]);
  const { project, ctx } = await openContext({
    host: 'editor',
    plugins: [plugin],
    files: { 'a.md': 'TODO' },
  });
  expect(await project.run('validate')).toEqual({ problems: [problem('a.md')] });
  expect(await ctx.problems.current()).toEqual([problem('a.md')]);
  expect(await project.run('validate', { fix: true })).toEqual({ problems: [], fixes: [fix] });
  expect(await ctx.problems.current()).toEqual([]);
});

it('exits with 1 on an error, annotates in GitHub Actions, and reports to agents as a success', async () => {
  const project = await openProject({ files: { '.vector/workbench.yaml': 'plugins: {}\n' } });
  const mcp = await connectMcp(project);
  expect(await vwb(project, ['validate', '--json'])).toMatchObject({ code: 0, json: { problems: [] } });
  expect((await mcp.call('validate_fix')).text).toBe('Validation passed with no issues.');
  await project.write({ '.vector/workbench.yaml': 'plugins: [' });
  const { code, stdout } = await vwb(project, ['validate'], {
    env: { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: `${project.root}/..` },
  });
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^::error file=project\/.vector\/workbench.yaml,line=1,title=yaml-syntax::Invalid YAML/,
  );
  expect(await mcp.call('validate')).toMatchObject({
    isError: false,
    text: expect.stringMatching(/^ERROR: .vector\/workbench.yaml: Invalid/),
  });
});

it('escapes annotations', () => {
  expect(forGitHub({ problems: [{ ...problem('a,b.md'), message: '5%\nmore' }] }, '/p')).toContain(
    '::warning file=a%2Cb.md,line=1,title=todo::5%25%0Amore\n',
  );
});

it('warns of a mistyped key where unknown keys are legal, and of no other', async () => {
  const files = {
    '.vector/agents.yaml': 'instructions-dir: ${system-temp}\nagnts: {}\nowner: us\n',
    '.beans.yml': 'beans:\n  prefx: shop-\n  editor: vim\n',
  };
  expect((await (await openProject({ files })).run('validate')).problems).toMatchObject([
    { line: 2, severity: 'warning', message: 'Unknown key "prefx". Did you mean "prefix"?' },
    { line: 2, severity: 'warning', message: 'Unknown key "agnts". Did you mean "agents"?' },
  ]);
});
