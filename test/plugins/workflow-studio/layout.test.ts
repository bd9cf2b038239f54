import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CARD, arrange, freePlace, neighbour } from '../../../plugins/workflow-studio/model/layout';
import '../../support/seeded';

const bottomOf = ({ y, height = CARD.height }) => y + height;
const overlap = (a, b) => Math.abs(a.x - b.x) < CARD.width && a.y < bottomOf(b) && b.y < bottomOf(a);
const heights = fc.integer({ min: CARD.height, max: 300 });

function expectTidy(cards) {
  const places = arrange(cards);
  const all = cards.map(({ key, height }) => ({ ...places.get(key), height }));
  expect(all.filter((a, index) => all.slice(0, index).some(b => overlap(a, b)))).toEqual([]);
  expect(cards.filter(({ key, after }) => after.some(up => !(places.get(up).y < places.get(key).y)))).toEqual(
    [],
  );
}

it('puts every task below its dependencies and on no other', () => {
  const task = fc.record({
    picks: fc.array(fc.nat(), { maxLength: 3 }),
    height: heights,
    group: fc.option(fc.nat(2), { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(task, { maxLength: 14 }), tasks =>
      expectTidy(
        tasks.map(({ picks, group, height }, index) => ({
          key: `t${index}`,
          after: index === 0 ? [] : [...new Set(picks.map(pick => `t${pick % index}`))],
          group,
          height,
        })),
      ),
    ),
    { numRuns: 60 },
  );
});

it('lays out a thousand tasks that all reach back to the first', () => {
  expectTidy(
    Array.from({ length: 1000 }, (_, at) => ({ key: `${at}`, after: at ? ['0', `${at - 1}`] : [] })),
  );
});

it('places a cycle, and tasks with awkward ids', () => {
  const places = arrange([
    { key: '__proto__', after: ['constructor', '__proto__'] },
    { key: 'constructor', after: ['__proto__'] },
  ]);
  expect(overlap(places.get('__proto__'), places.get('constructor'))).toBe(false);
});

it('finds a free place among any others', () => {
  const point = fc.record({ x: fc.nat(1500), y: fc.nat(200), height: heights });
  fc.assert(
    fc.property(
      point,
      fc.array(point),
      (wanted, taken) => !taken.some(other => overlap(other, { ...wanted, ...freePlace(wanted, taken) })),
    ),
  );
});

it('steps down through each row, though a later one lies straight ahead', () => {
  const cards = [
    { key: 'plan', after: [] },
    { key: 'a', after: ['plan'] },
    { key: 'b', after: ['plan'] },
    { key: 'sum', after: ['a', 'b'] },
  ];
  const placed = [...arrange(cards)].map(([key, position]) => ({ key, position }));
  const from = (key, y) => neighbour(placed.find(card => card.key === key).position, { x: 0, y }, placed).key;
  expect([from('plan', 1), from('a', 1), from('sum', -1), from('b', -1)].join()).toMatch(
    /^[ab],sum,[ab],plan$/,
  );
});

it('steps to the card straight ahead before a nearer one aside', () => {
  const cards = [{ position: { x: 200, y: 20 } }, { position: { x: 0, y: 300 } }];
  expect(neighbour({ x: 0, y: 0 }, { x: 0, y: 1 }, cards)).toBe(cards[1]);
  expect(neighbour({ x: 0, y: 0 }, { x: 0, y: -1 }, cards)).toBeUndefined();
});
