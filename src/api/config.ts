import type { Observable } from 'rxjs';
import type { Problem } from './errors';
import type { JsonSchema } from './manifest';
import type { Disposable } from './disposable';
import type { YamlPath } from './text/yaml';

export interface SchemaFault {
  path: YamlPath;
  /** A sentence that names the field, with a "did you mean" where one is close. */
  message: string;
}

export interface Schemas {
  /** Fills in the schema's defaults, in place. No faults means valid. */
  check(schema: JsonSchema, value: unknown): SchemaFault[];
}

export interface ConfigDefinition<Value> {
  path: string;
  /** A breach makes the whole file broken. To lose only one entry, check it in `interpret` instead. */
  schema?: JsonSchema;
  /** Turns the parsed YAML (`{}` for an empty file) into the value. `report` notes a fault and carries on. */
  interpret?(data: unknown, report: (fault: SchemaFault, severity?: Problem['severity']) => void): Value;
}

export interface ConfigState<Value> {
  exists: boolean;
  /** While the file is broken, the last good value, if there was one. */
  value: Value | undefined;
  broken: boolean;
  problems: Problem[];
}

export interface ConfigFile<Value> extends Disposable {
  /** Always current. It is the same object until the file changes. */
  read(): Promise<ConfigState<Value>>;
  changed$: Observable<ConfigState<Value>>;
}

export interface Config {
  /** Follows a YAML file, and keeps its faults in Problems. */
  file<Value>(definition: ConfigDefinition<Value>): ConfigFile<Value>;
}

export interface Problems {
  /** Replaces what this plugin reported under `key`. */
  set(key: string, problems: readonly Problem[]): void;
  /** What all plugins report now, with every config file freshly read. Items' problems are in the catalog. */
  current(): Promise<Problem[]>;
}
