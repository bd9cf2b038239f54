import { WorkbenchError, requireItem, type PluginContext, type TextStyle } from '../../src/api';
import { Audit } from './audit';
import type { ChecksFile } from './config';
import { CHECKS_PATH, type CheckState } from './contract';
import type { Gatekeeper } from './keeper';
import type { Passage, Records } from './records';
import type { Need, Requirements } from './requirements';
import { summaryOf, type CheckResult, type CheckRunner } from './runner';
import { subjectOf, type Subject } from './subject';
import { refuseUnreadGates } from './typos';

export interface Parts {
  config: ChecksFile;
  runner: CheckRunner;
  keeper: Gatekeeper;
  records: Records;
  requirements: Requirements;
}

/** An item before one gate. Once it has passed, what it needed no longer matters. */
export interface Standing {
  status: string;
  passage?: Passage;
  needs: Need[];
}

export async function standingsOf(
  ctx: PluginContext,
  { keeper, records }: Parts,
  subject: Subject,
  code = keeper.codeNow(),
): Promise<Standing[]> {
  const statuses = new Set((await keeper.gatesOf(subject)).map(({ status }) => status));
  const standings: Standing[] = [];
  for (const status of statuses) {
    const passage =
      status === subject.status ? await new Audit(ctx, records).passageOf(subject, status) : undefined;
    standings.push({ status, passage, needs: passage ? [] : await keeper.needsOf(subject, status, code) });
  }
  return standings;
}

export function describePassage({
  at = 'an unknown day',
  by = 'somebody',
  override,
}: Partial<Passage>): string {
  const when = `${by} on ${String(at).replace(/T.*/, '')}`;
  return override
    ? `Its gate was overridden by ${when}: ${override.reason}`
    : `It passed its gate, for ${when}.`;
}

function formatResult(result: CheckResult, style: TextStyle): string {
  const paint = result.passed ? style.green : style.red;
  const changed = result.changed
    ? ` (${result.changed.join(', ')}). If the check writes these, have git ignore them`
    : '';
  const verdict = `${paint(`"${result.check}" ${summaryOf(result)}`)}${changed}.`;
  return result.passed || result.output.trim() === '' ? verdict : `${result.output.trimEnd()}\n\n${verdict}`;
}

export function handleActions(ctx: PluginContext, parts: Parts): void {
  const { actions, catalog } = ctx;
  const { config, runner, keeper, records } = parts;

  async function subjectNamed(id: string): Promise<Subject> {
    const item = await requireItem(catalog, id);
    const subject = await subjectOf(ctx, item);
    if (subject) return subject;
    throw new WorkbenchError('no-status', `${item.id} has no status, so no gate applies.`);
  }

  actions.handle<{ name: string; for?: string }, CheckResult>('check.run', {
    run: async (input, call) =>
      runner.run(
        await config.check(input.name),
        input.for && (await requireItem(catalog, input.for)).id,
        call,
      ),
    format: formatResult,
    exitCode: ({ passed }) => (passed ? 0 : 1),
  });

  actions.handle<Record<string, never>, CheckState[]>('check.list', {
    async run() {
      const code = keeper.codeNow();
      return Promise.all((await config.rules()).checks.map(check => runner.stateOf(check, code)));
    },
    format: (states, style) =>
      states.length === 0
        ? `${CHECKS_PATH} defines no checks.`
        : style.table(states.map(({ name, summary, command }) => [name, summary, style.dim(command)])),
  });

  actions.handle<{ id: string }, void>('gate.open-thread', {
    run: async ({ id }) => catalog.open(await requireItem(catalog, id)),
  });

  actions.handle<{ id: string }, Standing[]>('gate.show', {
    async run({ id }) {
      const standings = await standingsOf(ctx, parts, await subjectNamed(id));
      if (standings.length === 0) await refuseUnreadGates(ctx, config);
      return standings;
    },
    format: (standings, style, { id }) =>
      standings
        .flatMap(({ status, passage, needs }) =>
          passage
            ? [describePassage(passage)]
            : [
                style.bold(`To become ${status}:`),
                ...needs.map(({ met, detail }) => `  ${met ? style.green('✓') : style.red('✗')} ${detail}`),
              ],
        )
        .join('\n') || `No gate applies to ${id}.`,
  });

  actions.handle<
    { id: string; status?: string; reason: string },
    { id: string; status: string } & Partial<Passage>
  >('gate.override', {
    async run({ id, reason, ...input }, call) {
      if (call.surface === 'mcp')
        throw new WorkbenchError('people-only', 'Only a person can override a gate.');
      const subject = await subjectNamed(id);
      const gated = [...new Set((await keeper.gatesOf(subject)).map(gate => gate.status))];
      if (gated.length === 0) throw new WorkbenchError('no-gate', `No gate applies to ${subject.id}.`);
      const choices = gated.map(value => ({ label: value, value }));
      const status =
        input.status ?? (gated.length === 1 ? gated[0] : await ctx.ui.pick('Which status?', choices));
      if (status === undefined || !gated.includes(status))
        throw new WorkbenchError(
          'invalid-input',
          `Name one of the gated statuses of ${subject.id}: ${gated.join(', ')}.`,
        );
      await keeper.overriding<unknown>(subject, status, reason.trim(), async () => {
        if (subject.status === status)
          return (await new Audit(ctx, records).passageOf(subject, status)) ?? keeper.admit(subject, status);
        return catalog.setStatus(subject, status);
      });
      return { id: subject.id, status, ...(await records.passages(subject))[status] };
    },
    format: ({ id, status, override }) =>
      `${id} is ${status}. ${override ? 'The override is recorded.' : 'It needed no override.'}`,
  });
}
