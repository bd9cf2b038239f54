import type { Problem } from '../../src/api';
import type { DocumentData, DocumentType } from './contract';

export type TypeShape = Pick<
  DocumentType,
  'name' | 'layout' | 'statuses' | 'phases' | 'codeWidth' | 'guessed'
>;

export interface ParserOptions {
  types: TypeShape[];
}

export type Finding = Omit<Problem, 'path'>;

/** Cached with each document, so that validation reads no file that is unchanged. Empty lists are left out. */
export interface DocumentFacts extends DocumentData {
  /** Wikilinks that end in `.md`. */
  extensions?: [target: string, line: number][];
  /** Text in the body that has the shape of an id. */
  mentions?: [id: string, line: number][];
  /** Findings for `validate` alone, which would flood Problems. */
  notes?: Finding[];
}
