import type { Item, PluginContext } from '../../src/api';
import type { Parts } from './actions';
import { Audit } from './audit';
import { CHECK_PREFIX } from './config';
import type { Proof } from './contract';

const texts = (value: unknown): string[] => [value ?? []].flat().map(String);

/** A record may have been edited by hand, so any of its fields may be missing. */
export async function proofsOf(
  ctx: PluginContext,
  { records, keeper, requirements }: Parts,
  items: readonly Item[],
): Promise<Map<Item, Proof>> {
  const audit = new Audit(ctx, records);
  const codeNow = keeper.codeNow();
  /** Later work often runs the same checks, as each task of one branch does. */
  async function passNow(met: readonly string[], item: Item): Promise<boolean> {
    const checks = met.filter(name => name.startsWith(CHECK_PREFIX));
    const needs = await Promise.all(checks.map(name => requirements.check(name, item, codeNow)));
    return needs.length > 0 && needs.every(need => need.met);
  }
  const proofs = new Map<Item, Proof>();
  for (const item of await records.recorded(items)) {
    const passage = await audit.passageOf(item, item.status ?? '');
    if (!passage) continue;
    const { at = '', by = 'somebody', met, code, override } = passage;
    proofs.set(item, {
      at: String(at),
      by: String(by),
      met: texts(met),
      isStale: code !== undefined && code !== (await codeNow()).hash && !(await passNow(texts(met), item)),
      override: override && { reason: String(override.reason ?? ''), missing: texts(override.missing) },
    });
  }
  return proofs;
}
