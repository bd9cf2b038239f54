import { expect, it } from 'vitest';
import { openProject } from '../../support/project';

it('suggests files by name first, without ignored ones, and sees new ones', async () => {
  const paths = [
    'pay/index.ts',
    'src/repay.ts',
    'src/Pay.ts',
    'src/pay.log',
    'out/pay.js',
    'node_modules/pay.js',
    'p/a/y.ts',
  ];
  const project = await openProject({
    files: {
      '.gitignore': 'out/\n',
      'src/.gitignore': '*.log',
      ...Object.fromEntries(paths.map(path => [path, ''])),
    },
  });
  expect(await project.run('chat-input.files', { query: 'pay' })).toEqual([
    'src/Pay.ts',
    'src/repay.ts',
    'pay/index.ts',
    'p/a/y.ts',
  ]);
  await project.write(Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`new-${i}.ts`, ''])));
  expect(await project.run('chat-input.files', { query: 'new' })).toHaveLength(10);
});
