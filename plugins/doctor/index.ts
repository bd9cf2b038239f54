import { definePlugin, type TextStyle } from '../../src/api';
import { examine } from './examine';
import type { Finding } from './finding';

interface Diagnosis {
  problems: Finding[];
  passed: Finding[];
}

function format({ problems, passed }: Diagnosis, style: TextStyle): string {
  const faults = problems.map(({ severity, message, fix, path, line }) => {
    const mark = severity === 'error' ? style.red('✗') : style.yellow('!');
    return `${mark} ${line ? `${path}:${line}: ` : ''}${message}\n  ${style.dim(fix ?? '')}`;
  });
  return [...passed.map(({ message }) => `${style.green('✓')} ${message}`), ...faults].join('\n');
}

export default definePlugin({
  activate(ctx) {
    ctx.actions.handle<Record<string, never>, Diagnosis>('doctor', {
      async run(_input, call) {
        const findings = await examine(ctx, call);
        return {
          problems: findings.filter(({ severity }) => severity !== 'ok'),
          passed: findings.filter(({ severity }) => severity === 'ok'),
        };
      },
      format,
      exitCode: ({ problems }) => Number(problems.some(({ severity }) => severity === 'error')),
    });
  },
});
