// Decides which plugins may be on, from manifests and toggles alone.
import { didYouMean, type ActionDeclaration, type Manifest, type PluginStatus } from '../../api';
import { digest } from '../digest';
import type { PluginPackage } from './plugin-package';

export interface Toggle {
  enabled: boolean;
  /** Who switched it off, as in "Switched off in ...". */
  origin: string;
  settings: Record<string, unknown>;
  /** What is wrong with the settings. */
  fault?: string;
}

export interface Candidate {
  package: PluginPackage;
  toggle: Toggle;
}

export interface PlannedPlugin extends Candidate {
  status: PluginStatus;
  /** Changes when the plugin must start afresh: its code, its settings or those of a plugin that it uses did. */
  signature: string;
}

/** Commands that the command line adds itself. */
const HOST_COMMANDS = ['mcp', 'help', 'action run'];

export function toolNameOf(action: ActionDeclaration): string {
  return action.tool ?? action.id.replace(/[.-]/g, '_');
}

function claimsOf({ blocks = [], actions = [] }: Manifest): string[] {
  return [
    ...blocks.map(({ language }) => `the fence "${language}"`),
    ...actions.flatMap(action => [
      `the action "${action.id}"`,
      ...(action.surfaces.includes('mcp') ? [`the tool "${toolNameOf(action)}"`] : []),
      ...(action.cli ? [`the command "${action.cli.command}"`] : []),
    ]),
  ];
}

/**
 * Of two plugins with one id or claim, the earlier candidate wins. `failures` holds, by signature, why a plugin
 * failed to start. The result is in candidate order.
 */
export function planPlugins(
  candidates: readonly Candidate[],
  failures: ReadonlyMap<string, string>,
): PlannedPlugin[] {
  const byId = new Map(candidates.toReversed().map(candidate => [candidate.package.manifest.id, candidate]));
  const planned = new Map<Candidate, PlannedPlugin>();
  const owners = new Map(HOST_COMMANDS.map(command => [`the command "${command}"`, 'core']));
  const cycles = new Map<string, string>();

  function decide(
    candidate: Candidate,
    chain: readonly string[],
  ): Omit<PluginStatus, 'id' | 'source'> & { signature?: string } {
    const { package: pkg, toggle } = candidate;
    const { id, requires = [], optional = [] } = pkg.manifest;
    const failed = (reason: string) => ({ state: 'failed' as const, reason });
    if (byId.get(id) !== candidate)
      return failed(`Another plugin already has the id "${id}". Rename this one.`);
    if (!toggle.enabled) return { state: 'off', reason: `Switched off in ${toggle.origin}.` };
    if (pkg.blocked) return pkg.blocked;
    if (toggle.fault) return failed(`Its settings are invalid: ${toggle.fault}`);

    const used: string[] = [];
    for (const other of [...requires, ...optional]) {
      if (chain.includes(other)) {
        const loop = [...chain.slice(chain.indexOf(other)), other];
        for (const member of loop) cycles.set(member, `Its requirements are circular: ${loop.join(' -> ')}.`);
        break;
      }
      const found = byId.get(other);
      const dependency = found && plan(found, chain);
      if (dependency?.status.state === 'on') used.push(dependency.signature);
      else if (cycles.has(id)) break;
      else if (!requires.includes(other)) continue;
      else if (!dependency)
        return failed(`It requires "${other}", which is not installed.${didYouMean(other, byId.keys())}`);
      else {
        const { state } = dependency.status;
        return {
          state: state === 'failed' ? state : 'off',
          reason: `It requires "${other}", which is ${state === 'failed' ? 'broken' : state}.`,
        };
      }
    }
    const signature = digest(JSON.stringify([id, pkg.revision, toggle.settings, used]));
    const failure = cycles.get(id) ?? failures.get(signature);
    if (failure) return { ...failed(failure), signature };

    const claims = claimsOf(pkg.manifest);
    const taken = claims.find((claim, index) => owners.has(claim) || claims.indexOf(claim) < index);
    if (taken) return failed(`It claims ${taken}, which belongs to "${owners.get(taken) ?? id}".`);
    for (const claim of claims) owners.set(claim, id);
    return { state: 'on', signature };
  }

  function plan(candidate: Candidate, dependents: readonly string[]): PlannedPlugin {
    const known = planned.get(candidate);
    if (known) return known;
    const { manifest, source } = candidate.package;
    const { signature = '', ...verdict } = decide(candidate, [...dependents, manifest.id]);
    const result = { ...candidate, signature, status: { id: manifest.id, source, ...verdict } };
    planned.set(candidate, result);
    return result;
  }

  return candidates.map(candidate => plan(candidate, []));
}
