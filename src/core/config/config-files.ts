import { Subject, filter } from 'rxjs';
import { inject, injectable } from '../di';
import {
  parseYaml,
  problemFrom,
  touches,
  type Config,
  type ConfigDefinition,
  type ConfigFile,
  type ConfigState,
  type Problem,
  type SchemaFault,
} from '../../api';
import { EventBus } from '../events';
import { FileService } from '../files/file-service';
import { HOST, type Host } from '../host';
import { ProblemStore } from '../problems';
import { SchemaChecker } from '../schemas/schema-checker';

/** A file's text, nothing if it is missing, or why it is not read. */
type Content = string | undefined | Problem;

/** The name with YAML's other extension. */
const twinOf = (path: string): string => path.replace(/\.y(a?)ml$/, (_end, a) => (a ? '.yml' : '.yaml'));

@injectable()
export class ConfigFiles implements Config {
  private readonly open = new Set<ConfigFile<unknown>>();

  constructor(
    @inject(HOST) private readonly host: Host,
    @inject(FileService) private readonly files: FileService,
    @inject(SchemaChecker) private readonly schemas: SchemaChecker,
    @inject(ProblemStore) private readonly problems: ProblemStore,
    @inject(EventBus) private readonly events: EventBus,
  ) {}

  file<Value>(definition: ConfigDefinition<Value>): ConfigFile<Value> {
    const { path } = definition;
    const changed$ = new Subject<ConfigState<Value>>();
    let last: { signature: string | undefined; state: ConfigState<Value> } | undefined;

    const read = async (): Promise<ConfigState<Value>> => {
      const content =
        (await this.files.readIfExists(path).catch(error => problemFrom(error, path))) ??
        (await this.misnamed(path));
      const signature = typeof content === 'object' ? JSON.stringify(content) : content;
      if (last && last.signature === signature) return last.state;
      const previous = last?.state;
      const state = this.evaluate(definition, content, previous?.value);
      last = { signature, state };
      if (this.open.has(file)) this.problems.set(file, state.problems);
      if (previous) {
        changed$.next(state);
        this.events.config$.next(path);
      }
      return state;
    };

    const following = this.events.files$
      .pipe(filter(change => touches(change, path) || touches(change, twinOf(path))))
      .subscribe(() => void read());
    const file: ConfigFile<Value> = {
      read,
      changed$,
      dispose: () => {
        following.unsubscribe();
        changed$.complete();
        this.open.delete(file);
        this.problems.set(file, []);
      },
    };
    this.open.add(file);
    // A live host shows faults before anything has asked for the file.
    if (this.host.watch) void read();
    return file;
  }

  async readAll(): Promise<void> {
    await Promise.all([...this.open].map(file => file.read()));
  }

  private async misnamed(path: string): Promise<Problem | undefined> {
    const twin = twinOf(path);
    if ((await this.files.kind(twin).catch(() => undefined)) !== 'file') return undefined;
    const message = `This file is not read, so it does nothing. Rename it to ${path}.`;
    return { path: twin, line: 1, rule: 'file-name', severity: 'warning', message };
  }

  private evaluate<Value>(
    { path, schema, interpret }: ConfigDefinition<Value>,
    content: Content,
    lastGood: Value | undefined,
  ): ConfigState<Value> {
    const broken = (problems: Problem[]): ConfigState<Value> => ({
      exists: true,
      value: lastGood,
      broken: true,
      problems,
    });
    if (content === undefined) return { exists: false, value: undefined, broken: false, problems: [] };
    if (typeof content !== 'string')
      return content.rule === 'file-name'
        ? { exists: false, value: undefined, broken: false, problems: [content] }
        : broken([content]);
    const problems: Problem[] = [];
    try {
      const document = parseYaml(content);
      const data = document.value ?? {};
      const report = (fault: SchemaFault, severity: Problem['severity'] = 'error'): void => {
        problems.push({
          path,
          line: document.lineOf(fault.path),
          rule: 'config',
          severity,
          message: fault.message,
        });
      };
      if (schema) for (const fault of this.schemas.check(schema, data)) report(fault);
      if (problems.length > 0) return broken(problems);
      return {
        exists: true,
        value: interpret ? interpret(data, report) : (data as Value),
        broken: false,
        problems,
      };
    } catch (error) {
      return broken([...problems, problemFrom(error, path)]);
    }
  }
}
