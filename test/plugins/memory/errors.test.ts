import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { knownError, plainOutput, tellingLinesOf } from '../../../plugins/memory/known-errors';
import { redact, secretsIn } from '../../../plugins/memory/secrets';
import { openProject } from '../../support/project';

const error = (id, content, more = {}) => ({ id, type: 'error', content, ...more });
const MEMORIES = [
  error('port', 'Stop the old server\n\n```\nError: listen EADDRINUSE: address already in use :::3000\n```', {
    command: 'npm start',
    exitCode: 1,
  }),
  error('seed', 'Create the database first', { command: './seed.sh', exitCode: 2 }),
  error('prose', 'When `make docs` fails, install graphviz'),
  {
    id: 'decision',
    type: 'decision',
    content: 'Cannot find module left-pad is expected',
    command: 'npm start',
  },
];

it.each([
  [
    'the same output from another command',
    'node app.js',
    1,
    'Error: listen EADDRINUSE: address already in use :::8080',
    'port',
  ],
  ['the command and exit code, when the output was missed', 'npm  start', 1, '', 'port'],
  ['a command for which no output was kept', './seed.sh', 2, 'fatal: database shop does not exist', 'seed'],
  ['a command that the text names', 'make docs', 2, '', 'prose'],
  ['not another exit code', './seed.sh', 127, '', undefined],
  [
    'not another error of the same command',
    'npm start',
    1,
    "Error: Cannot find module 'left-pad'",
    undefined,
  ],
  [
    'not words that every failure prints',
    'npm test',
    1,
    'npm error command failed with exit code 1',
    undefined,
  ],
])('knows an error by %s', (_name, command, exitCode, output, id) => {
  expect(knownError(MEMORIES, { command, exitCode, output })?.id).toBe(id);
});

it.each(['spec', 'tap'])(
  'offers the lesson of a failing test for that test alone, with the %s reporter',
  async reporter => {
    const failing = name =>
      `import test from 'node:test';\nimport assert from 'node:assert';\ntest('${name}', () => assert.strictEqual(1, 2));`;
    // A folder's name, even a random one, must not make a stack frame pass for the error.
    const files = {
      'failover/a.test.mjs': failing('totals'),
      'failover/b.test.mjs': failing('greets'),
      'failover/c.test.mjs': failing('totals'),
    };
    const { root } = await openProject({ files });
    const [own, otherTest, otherFile] = Object.keys(files).map(file => ({
      command: 'npm test',
      exitCode: 1,
      output: plainOutput(
        spawnSync(process.execPath, ['--test', `--test-reporter=${reporter}`, file], {
          cwd: root,
          encoding: 'utf8',
        }).stdout,
      ),
    }));
    const content = `Round first\n\n\`\`\`text\n${tellingLinesOf(own.output).join('\n')}\n\`\`\``;
    const lessons = [error('round', content, { command: 'npm test', exitCode: 1 })];
    expect([own, otherTest, otherFile].map(failure => knownError(lessons, failure)?.id)).toEqual([
      'round',
      undefined,
      undefined,
    ]);
    expect(knownError(lessons, { ...own, command: 'node --test' })?.id).toBe('round');
  },
);

it('reads terminal output as plain text', () => {
  expect(plainOutput('\x1b]633;C\x07\x1b[31mError\x1b[0m: no\r\r\nmore\x1b]633;E;a b\x1b\\')).toBe(
    'Error: no\nmore',
  );
});

it.each([
  ['DB_PASSWORD=hunter22 ./run', 'DB_PASSWORD=[redacted] ./run'],
  ['{"apiKey": "abcdefgh"}', '{"apiKey": [redacted]}'],
  ['redis://:s3cret@cache', 'redis://:[redacted]@cache'],
  [`-H "Authorization: Bearer ${'x9'.repeat(10)}"`, '-H "Authorization: Bearer [redacted]"'],
  [`key sk-${'Ab3'.repeat(10)} leaked`, 'key [redacted] leaked'],
  [['-----BEGIN RSA PRIVATE', 'KEY-----\nMIIE\n-----END RSA PRIVATE KEY----- ok'].join(' '), '[redacted] ok'],
])('flags and redacts the secret in %s', (text, redacted) => {
  expect(secretsIn(text)).toHaveLength(1);
  expect(redact(text)).toBe(redacted);
  expect(secretsIn(redacted)).toEqual([]);
});

it.each([
  'const token = base64Decode(header)',
  'password: string',
  'The secret: patience',
  'TOKEN="$CI_TOKEN"',
  'postgres://app:${PASSWORD}@db',
  'Bearer authentication-scheme is required',
  'Fixed in 3f786850e387550fdab836ed7e6dc881de23001b',
  'task-runner-with-a-very-long-name-2',
])('sees no secret in %s', text => {
  expect(secretsIn(text)).toEqual([]);
});
