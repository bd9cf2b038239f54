// The package as others get it, outside the checkout.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import spawn from 'cross-spawn';
import { afterAll, expect, it } from 'vitest';
import { startRepository } from '../../scripts/example-repository.mjs';
import { dist, repository } from '../support/project';

const base = realpathSync.native(mkdtempSync(join(tmpdir(), 'vwb-install-')));
afterAll(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));

function run(cwd, program, args, env = {}) {
  const { status, stdout, stderr } = spawn.sync(program, args, {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
  expect(status, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

function tarball() {
  run(repository, 'npm', ['pack', '--ignore-scripts', '--pack-destination', base]);
  return join(
    base,
    readdirSync(base).find(name => name.endsWith('.tgz')),
  );
}
const gitUrl = () => `git+${pathToFileURL(repository.replace(/[\\/]$/, ''))}`;

it('packs an extension of at most 10 MB, with its icon, walkthrough and notices', () => {
  const vsix = `${dist}/vector-workbench.vsix`;
  expect(statSync(vsix).size).toBeLessThanOrEqual(10e6);
  const { icon, contributes } = JSON.parse(readFileSync(`${dist}/package.json`, 'utf8'));
  const { steps } = contributes.walkthroughs[0];
  // A zip holds its files' names as they are.
  const packed = readFileSync(vsix, 'latin1');
  for (const path of [icon, 'THIRD-PARTY-NOTICES.txt', ...steps.map(({ media }) => media.markdown)])
    expect(packed.includes(`extension/${path}`), path).toBe(true);
  const linked = steps.flatMap(({ description }) =>
    [...description.matchAll(/command:(vectorWorkbench[\w.-]+)/g)].map(match => match[1]),
  );
  expect(contributes.commands.map(({ command }) => command)).toEqual(expect.arrayContaining(linked));
  const notices = readFileSync(`${dist}/THIRD-PARTY-NOTICES.txt`, 'utf8');
  for (const name of ['markdown-it', 'rxjs', 'react-dom', 'mermaid'])
    expect(notices).toMatch(new RegExp(`^${name} \\d`, 'm'));
});

it.each([
  ['tarball', tarball],
  ['git', gitUrl],
])(
  'installs from %s, where an agent fetches its instruction over MCP, and a run is merged',
  { timeout: 900_000 },
  (name, source) => {
    const [tools, project] = [join(base, name, 'tools'), join(base, name, 'project')];
    mkdirSync(tools, { recursive: true });
    writeFileSync(join(tools, 'package.json'), '{ "private": true }');
    run(tools, 'npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', source()]);
    cpSync(`${repository}examples`, project, { recursive: true });
    const env = {
      XDG_CACHE_HOME: join(base, name, 'cache'),
      XDG_CONFIG_HOME: join(base, name, 'config'),
      XDG_DATA_HOME: join(base, name, 'data'),
    };
    const vwb = (...args) => run(project, join(tools, 'node_modules/.bin/vwb'), args, env);
    expect(vwb('render', 'doc/guide/guide-001-start-here.md')).toMatch(
      /<button[^>]*>[^]*Send to the demo agent/,
    );
    expect(
      vwb('agent', 'run', '--profile', 'code', '--prompt', 'prompts-2', '--input', 'request=Lend the ladder'),
    ).toMatch(/fetched this over MCP[^]*Lend the ladder/);
    expect(JSON.parse(vwb('validate', '--json')).problems).toEqual([]);
    expect(startRepository(project)).toBe(true);
    const [{ id }] = JSON.parse(vwb('run', 'start', 'shed-k3x9', '--json'));
    vwb('run', 'wait', id);
    vwb('run', 'merge', id);
    expect(run(project, 'git', ['show', '--name-only'])).toMatch(/Vector-Item: shed-k3x9[^]*src\/queue.js/);
    expect(existsSync(join(tools, 'node_modules/vector-workbench/dist/THIRD-PARTY-NOTICES.txt'))).toBe(true);
  },
);
