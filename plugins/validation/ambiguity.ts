import { codeOf, messageOf, requireTarget, type Catalog } from '../../src/api';

/** For a link that does not resolve: the items that it could mean, as a message. Undefined if it is simply dead. */
export async function ambiguityOf(catalog: Catalog, target: string): Promise<string | undefined> {
  return requireTarget(catalog, target).then(
    () => undefined,
    error => (codeOf(error) === 'ambiguous' ? messageOf(error) : undefined),
  );
}
