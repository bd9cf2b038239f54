import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { etagOf } from '../../../plugins/tasks/format/etag';
import { drawId, slugOf, splitFileName } from '../../../plugins/tasks/format/names';
import { readTaskFile } from '../../../plugins/tasks/format/read';
import { yamlScalar } from '../../../plugins/tasks/format/scalars';
import { editTaskText, newTaskText } from '../../../plugins/tasks/format/write';
import { keyBetween, keysToPlace } from '../../../plugins/tasks/model/order';
import '../../support/seeded';

const read = text => readTaskFile('a--b.md', text, '').task;

describe('a new file', () => {
  it('has the layout, the size and the etag that Beans gives it', () => {
    const text = newTaskText('shop-k3x9', {
      title: 'Cart: total ignores coupons',
      status: 'todo',
      type: 'bug',
      priority: 'high',
      tags: ['checkout'],
      createdAt: '2026-03-01T09:30:00Z',
      updatedAt: '2026-03-02T10:00:00Z',
      order: 'V',
      parent: 'shop-a1b2',
      blockedBy: ['shop-77qe'],
      body: 'Apply the coupon before tax.',
    });
    expect([Buffer.byteLength(text), etagOf(text)]).toEqual([267, '3e3aabbbbc92aa75']);
  });

  it.each([
    ...['7', 'y', 'no', '1.5', '12:30', '2026-03-01', '0x1f', '1e3', ''].map(text => [text, `"${text}"`]),
    ...['a: b', 'a #b', 'a:', ' a', '@ui', '- a', '--- a'].map(text => [text, `'${text}'`]),
    ...['修复登录', '???', "it's", '-v flag', '1.2.3'].map(text => [text, text]),
    ["'a'", "'''a'''"],
    ['go 🚀', '"go \\U0001F680"'],
  ])('writes %j as %s', (text, written) => expect(yamlScalar(text)).toBe(written));

  it('reads back any title and tag, whether created or edited', () => {
    const unit = fc.oneof(
      fc.constantFrom(...` -:#'"\\,[]?|.0e\t\u00a0\u0085`),
      // A title or a tag with a line break is refused before it is written.
      fc.string({ unit: 'binary', maxLength: 1 }).filter(text => !/[\r\n]/.test(text)),
    );
    fc.assert(
      fc.property(fc.string({ unit, minLength: 1 }).filter(Boolean), text => {
        const fields = { title: text, tags: [text] };
        expect(read(newTaskText('a', fields))).toMatchObject(fields);
        expect(read(editTaskText('---\ntitle: x\ntags: [a]\n---\n', fields))).toMatchObject(fields);
        expect(read(editTaskText('---\ncreated_at: 2026-01-01\n---\n', fields))).toMatchObject(fields);
      }),
      { numRuns: 500 },
    );
  });
});

describe('an edit', () => {
  it('puts a new key where Beans would', () => {
    const fields = {
      title: 'A',
      status: 'todo',
      type: 'bug',
      createdAt: '2026-03-01T09:30:00Z',
      blockedBy: ['b'],
    };
    const added = { priority: 'low', tags: ['x', 'y'], parent: 'p', blocking: ['c'] };
    expect(editTaskText(newTaskText('a', fields), added)).toBe(newTaskText('a', { ...fields, ...added }));
  });

  it('keeps a BOM, leading blank lines and CRLF', () => {
    const text = '\uFEFF\r\n---\r\ntitle: A\r\nstatus: todo\r\nparent: p\r\n---\r\n\r\nOne\r\n';
    expect(read(text)).toMatchObject({ title: 'A', body: '\nOne' });
    expect(editTaskText(text, { tags: ['x'], body: '\nOne\nTwo' })).toBe(
      '\uFEFF\r\n---\r\ntitle: A\r\nstatus: todo\r\ntags:\r\n    - x\r\nparent: p\r\n---\r\n\r\nOne\r\nTwo\r\n',
    );
  });

  it.each(['old', 'old\n', '\nold\n\n\n'])('changes only a word of the body %j', body => {
    const text = `---\ntitle: A\n---\n${body}`;
    expect(editTaskText(text, { body: read(text).body.replace('old', 'new') })).toBe(
      text.replace('old', 'new'),
    );
  });
});

describe('names', () => {
  it.each([
    ['shop-k3x9--fix-cart.md', '', 'shop-k3x9', 'fix-cart'],
    ['archive/shop-k3x9.fix-cart.md', '', 'shop-k3x9', 'fix-cart'],
    ['k3x9-fix-cart.md', '', 'k3x9', 'fix-cart'],
    ['k3x9.md', '', 'k3x9', ''],
    ['my-shop-k3x9.md', 'my-shop-', 'my-shop-k3x9', ''],
  ])('splits %s', (name, prefix, id, slug) => expect(splitFileName(name, prefix)).toEqual({ id, slug }));

  it('cuts a slug between characters, and never to nothing', () => {
    expect(['Cart: total_2 (EU)', '修'.repeat(30), '???'].map(slugOf)).toEqual([
      'cart-total-2-eu',
      '修'.repeat(16),
      'task',
    ]);
  });

  it('finds a free id when all short ones are taken', () => {
    expect(drawId('', 1, new Set('0123456789abcdefghijklmnopqrstuvwxyz'))).toHaveLength(2);
  });
});

describe('order', () => {
  it('picks the keys that Beans does', () => {
    expect([keyBetween('', ''), keyBetween('V', 'X'), keyBetween('V', 'W')]).toEqual(['V', 'W', 'VV']);
  });

  it('puts a task exactly where it was dropped, among missing and shared keys too', () => {
    const keys = fc.array(fc.constantFrom('', '0', '1', 'V', 'V0', 'VV', 'W', 'z', 'zz'), {
      minLength: 1,
      maxLength: 8,
    });
    const rank = ({ order, id }) => `${order || '~'} ${id}`;
    const sorted = tasks => tasks.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1));
    fc.assert(
      fc.property(keys, fc.nat(), fc.nat(), (orders, from, to) => {
        const wanted = sorted(orders.map((order, id) => ({ id, order })));
        const [moved] = wanted.splice(from % orders.length, 1);
        wanted.splice(to % orders.length, 0, moved);
        for (const [task, order] of keysToPlace(wanted, moved)) task.order = order;
        expect(sorted(wanted)).toEqual(wanted);
      }),
      { numRuns: 2000 },
    );
  });
});
