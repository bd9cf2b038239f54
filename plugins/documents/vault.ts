import { filter, merge, type Observable } from 'rxjs';
import {
  WorkbenchError,
  didYouMean,
  phaseOf,
  token,
  touches,
  type ConfigFile,
  type ConfigState,
  type Item,
  type PluginContext,
  type SourceHandle,
  type StatusSet,
} from '../../src/api';
import { withStatus } from './changes/status';
import {
  DOCUMENT_KIND,
  PACKAGES_FOLDER,
  PACKAGE_DOCUMENT_KIND,
  TYPES_PATH,
  documentAt,
  roleOfType,
  shortNameOf,
  type DocumentFile,
  type DocumentType,
  type DocumentsService,
  type VaultConfig,
} from './contract';
import type { DocumentFacts, ParserOptions } from './facts';
import { Listing, candidatesFor } from './listing';
import { packageOf, parseReference, pathFor } from './names';
import { DEFAULT_CODE_WIDTH, typesConfig, type Declared } from './types-config';

const NO_PATHS: readonly string[] = [];
/** Many commands look up a few documents only. Arranging them all takes as long as this many searches. */
const MAX_SEARCHES = 25;

export const VaultToken = token<Vault>('documents.vault');

/** Keeps the catalog's sources in step with the config, and finds documents by name. */
export class Vault implements DocumentsService {
  readonly changed$: Observable<unknown>;
  private readonly file: ConfigFile<Declared>;
  private readonly packages: SourceHandle;
  private own: { signature: string; source: SourceHandle<DocumentFacts> } | undefined;
  private readonly listings = new WeakMap<readonly string[], Promise<Listing>>();
  private searches = 0;

  constructor(private readonly ctx: PluginContext) {
    this.file = ctx.config.file(typesConfig(ctx.schemas));
    this.packages = ctx.catalog.addSource({
      kind: PACKAGE_DOCUMENT_KIND,
      folder: PACKAGES_FOLDER,
      pattern: '*/doc/*/**/*.md',
      idOf(path) {
        const file = documentAt(path);
        return file && `${file.package}/${file.id}`;
      },
    });
    this.changed$ = merge(
      this.file.changed$,
      ctx.events.files$.pipe(filter(change => touches(change, 'doc'))),
    );
    // At once where possible, so that the catalog never answers from the old config.
    this.file.changed$.subscribe(({ value }) => (value ? this.follow(value.types) : void this.config()));
    ctx.events.plugins$.subscribe(() => void this.config());
  }

  async config(): Promise<VaultConfig> {
    const state = await this.file.read();
    const isGuessed = !state.value && state.broken;
    const types = isGuessed ? await this.guessTypes() : (state.value?.types ?? []);
    this.follow(types);
    return {
      exists: state.exists,
      types,
      isGuessed,
      globals: state.value?.globals ?? {},
      problems: state.problems,
    };
  }

  /** A sentence that names the document that `id` may be a typo of, or nothing. */
  async suggest(id: string): Promise<string> {
    return didYouMean(
      id,
      (await this.items()).map(item => item.id),
    );
  }

  /** The config for work that must not rest on a guess or on an outdated copy. */
  async validConfig(): Promise<VaultConfig> {
    refuseUnsound(await this.file.read(), TYPES_PATH);
    return this.config();
  }

  /** Throws unless the project, or the package, declares the type soundly. */
  async type(name: string, owner?: string): Promise<DocumentType> {
    const path = owner ? `${PACKAGES_FOLDER}/${owner}/${TYPES_PATH}` : TYPES_PATH;
    const file = owner ? this.ctx.config.file(typesConfig(this.ctx.schemas, path)) : this.file;
    const state = await file.read().finally(() => owner && file.dispose());
    const { types, unusable } = refuseUnsound(state, path);
    const type = types.find(candidate => candidate.name === name);
    if (type) return type;
    if (unusable.includes(name)) {
      const problem = state.problems.find(({ message }) => message.includes(name)) ?? state.problems[0];
      throw new WorkbenchError('config', `The type "${name}" is broken. ${problem?.message}`, {
        path,
        line: problem?.line,
      });
    }
    throw unknownType(name, types);
  }

  async groups(name: string): Promise<string[]> {
    const type = (await this.config()).types.find(candidate => candidate.name === name);
    if (!type || type.layout === 'directory') return [];
    const folders = await this.foldersIn(`doc/${name}`);
    return type.layout === 'status' ? type.statuses.filter(status => folders.includes(status)) : folders;
  }

  async list(type?: string): Promise<readonly DocumentFile[]> {
    const { types } = await this.config();
    const listing = await this.listing();
    return types.filter(({ name }) => (type ?? name) === name).flatMap(({ name }) => listing.ofType(name));
  }

  async locate(reference: string, from = ''): Promise<DocumentFile | undefined> {
    const [file, ...others] = await this.matching(reference, from);
    return others.every(({ id }) => id === file?.id) ? file : undefined;
  }

  /** For a change, which must not pick one of several. */
  async one(reference: string): Promise<DocumentFile> {
    const byPath = documentAt(reference);
    const [file, ...others] =
      byPath && (await this.ctx.files.kind(reference)) ? [byPath] : await this.matching(reference, '');
    if (!file) throw await this.notFound(reference);
    if (others.length === 0) return file;
    throw ambiguous(reference, [file, ...others]);
  }

  /** Templates and forms go by their exact name, since another with the same code would be the wrong one. */
  async named(id: string): Promise<readonly DocumentFile[]> {
    const ending = `/${id}.md`;
    const paths = (await this.paths(false)).filter(path => path.endsWith(ending));
    return paths.flatMap(path => documentAt(path) ?? []).filter(file => file.id === id);
  }

  async notFound(reference: string): Promise<WorkbenchError> {
    const ids = (await this.list()).map(({ id }) => id);
    return new WorkbenchError(
      'not-found',
      `There is no document "${reference}".${didYouMean(reference, ids)}`,
    );
  }

  /** Every well-named file below `doc/`, of undeclared types too, or those of all packages. */
  async listing(inPackages = false): Promise<Listing> {
    const paths = await this.paths(inPackages);
    let listing = this.listings.get(paths);
    if (!listing) this.listings.set(paths, (listing = Listing.of(paths)));
    return listing;
  }

  items(): Promise<readonly Item<DocumentFacts>[]> {
    return this.ctx.catalog.list(DOCUMENT_KIND);
  }

  /** A type that is undeclared or broken still has its links, since forms and prompts often lie in one. */
  private async matching(text: string, from: string): Promise<readonly DocumentFile[]> {
    const reference = text.startsWith(`${DOCUMENT_KIND}:`) ? text.slice(DOCUMENT_KIND.length + 1) : text;
    const parsed = parseReference(reference);
    if (!parsed) return [];
    const owner = parsed.package ?? packageOf(from);
    const paths = await this.paths(owner !== undefined);
    const isNarrow = !this.listings.has(paths) && ++this.searches <= MAX_SEARCHES;
    const exact = isNarrow && owner === undefined ? await this.named(parsed.id) : [];
    if (exact.length > 0) return exact;
    const listing = isNarrow ? Listing.of(candidatesFor(parsed, paths)) : this.listing(owner !== undefined);
    return (await listing).matching(reference, owner);
  }

  private async paths(inPackages: boolean): Promise<readonly string[]> {
    return (await (inPackages ? this.packages : this.own?.source)?.paths()) ?? NO_PATHS;
  }

  private async foldersIn(folder: string): Promise<string[]> {
    const children = await this.ctx.files.children(folder).catch(() => []);
    return children
      .filter(({ kind, name }) => kind === 'folder' && !name.startsWith('.'))
      .map(({ name }) => name);
  }

  private async guessTypes(): Promise<DocumentType[]> {
    const guess = async (name: string): Promise<DocumentType> => ({
      name,
      layout: (await this.foldersIn(`doc/${name}`)).length > 0 ? 'category' : 'directory',
      codeWidth: DEFAULT_CODE_WIDTH,
      statuses: [],
      tags: [],
      guessed: true,
    });
    return Promise.all((await this.foldersIn('doc')).map(guess));
  }

  private follow(types: readonly DocumentType[]): void {
    const options: ParserOptions = {
      types: types.map(({ name, layout, statuses, phases, codeWidth, guessed }) => ({
        name,
        layout,
        statuses,
        phases,
        codeWidth,
        guessed,
      })),
    };
    // The catalog keeps the fences that were declared when a source was added.
    const plain = this.ctx.blocks.declared().filter(({ language }) => !language.includes('-'));
    const signature = JSON.stringify([options, plain]);
    if (signature === this.own?.signature || this.ctx.signal.aborted) return;
    void this.own?.source.dispose();
    this.own = undefined;
    if (types.length === 0) return;
    const source = this.ctx.catalog.addSource<DocumentFacts>({
      kind: DOCUMENT_KIND,
      folder: 'doc',
      pattern: '*/**/*.md',
      options,
      idOf: path => documentAt(path)?.id,
      nameOf(path) {
        const file = documentAt(path);
        return file && shortNameOf(file);
      },
      statuses: () => types.map(statusSetOf),
      withStatus: (text, _item, status) => withStatus(text, status),
      pathWithStatus: ({ type = '', id }, status) => pathFor(type, status, id),
    });
    this.own = { signature, source };
  }
}

function statusSetOf({ name: type, statuses, phases = {} }: DocumentType): StatusSet {
  const [role, declared] = [roleOfType(type), new Map(Object.entries(phases))];
  return {
    type,
    role,
    statuses: statuses.map(name => ({ name, phase: declared.get(name) ?? phaseOf(name, role) })),
  };
}

export function ambiguous(reference: string, files: readonly DocumentFile[]): WorkbenchError {
  const paths = files.map(({ path }) => path).join(', ');
  const isOneCode = new Set(files.map(({ code }) => Number(code))).size === 1;
  const advice = files.every(({ id }) => id === files[0]?.id)
    ? 'Give the path.'
    : `Give its full id or path.${isOneCode ? ' "vwb doc renumber ID" gives one of them a code of its own.' : ''}`;
  return new WorkbenchError('ambiguous', `"${reference}" could be any of ${paths}. ${advice}`);
}

export function unknownType(name: string, types: readonly DocumentType[]): WorkbenchError {
  const names = types.map(type => type.name);
  const hint = didYouMean(name, names) || ` The types are: ${names.join(', ') || 'none'}.`;
  return new WorkbenchError('unknown-type', `There is no document type "${name}".${hint}`);
}

function refuseUnsound({ value, broken, problems }: ConfigState<Declared>, path: string): Declared {
  if (value && !broken) return value;
  const [problem] = problems;
  if (problem) throw new WorkbenchError('config', problem.message, { path, line: problem.line });
  throw new WorkbenchError('no-vault', `There is no ${path}. Run "vwb init" to set up governed documents.`);
}
