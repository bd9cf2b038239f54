import type { Observable } from 'rxjs';
import { token, type Disposable } from '../../src/api';

/** A function, class or other named part of a file. Lines start at 1, and `endLine` is included. */
export interface CodeSymbol {
  name: string;
  line: number;
  endLine: number;
}

export interface LensFile {
  path: string;
  /** As it is in the editor, saved or not. */
  text: string;
  /** What the editor's language support finds, nested ones too. It is asked once, however many sources call this. */
  symbols(): Promise<CodeSymbol[]>;
}

export interface Lens {
  line: number;
  title: string;
  tooltip?: string;
  /** What a click does. */
  run?(): unknown;
}

export interface LensSource {
  /** Called once per file, never per symbol. A source that throws loses only its own lenses. */
  lenses(file: LensFile): Lens[] | Promise<Lens[]>;
  /** Makes the editor ask again. */
  changed$?: Observable<unknown>;
}

/** Put `codelens` in `optional` and in `activateOn`. */
export interface LensService {
  /** Pass the result to `ctx.own`. Lenses on one line appear in the order that their sources were added. */
  addSource(source: LensSource): Disposable;
  lensesOf(file: LensFile): Promise<Lens[]>;
  changed$: Observable<unknown>;
}

export const CodeLenses = token<LensService>('codelens');
