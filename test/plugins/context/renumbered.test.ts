import { expect, it } from 'vitest';
import { openLoop, rfc, rfcPath } from '../../support/loop';

const twin = {
  'doc/rfc/accepted/rfc-001-twin.md': rfc(1, 'Another.')[rfcPath(1)].replace(/topic$/gm, 'twin'),
};

it.each([
  ['rfc-1', {}],
  ['rfc-001-topic', twin],
])(
  'keeps the code of a commit that names %s with that document, once it is renumbered',
  async (name, others) => {
    const { run, commit } = await openLoop({ ...rfc(1, 'Cents.'), ...others });
    await commit({ 'src/pay.ts': 'let cents;\n' }, `Carry out ${name}`);
    await run('doc.renumber', { id: 'rfc-001-topic' });
    const context = async target => JSON.stringify(await run('context.get', { target }));
    for (const isCommitted of [false, true]) {
      if (isCommitted) await commit();
      expect(await context('src/pay.ts')).toContain('rfc-002-topic');
      expect(await context('src/pay.ts')).not.toContain('rfc-001-twin');
    }
  },
);
