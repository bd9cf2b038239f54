import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Listing, candidatesFor } from '../../../plugins/documents/listing';
import { parseReference } from '../../../plugins/documents/names';

it('finds the same documents among the candidates as among all', async () => {
  const id = fc
    .tuple(
      fc.constantFrom('rfc', 'ai-rule'),
      fc.constantFrom('0', '000', '1', '001', '10', '011'),
      fc.constantFrom('', '-cache', '-1', '-v-10'),
    )
    .map(([type, code, slug]) => ({ type, id: `${type}-${code}${slug}` }));
  let found = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(id, { minLength: 10, maxLength: 30 }), id, async (ids, wanted) => {
      const paths = ids.map(one => `doc/${one.type}/draft/${one.id}.md`);
      const all = (await Listing.of(paths)).matching(wanted.id);
      const few = await Listing.of(candidatesFor(parseReference(wanted.id), paths));
      expect(few.matching(wanted.id)).toEqual(all);
      found += all.length;
    }),
    { numRuns: 300, seed: 1 },
  );
  expect(found).toBeGreaterThan(100);
});
