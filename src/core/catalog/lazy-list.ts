import { decodeText } from '../../api';

/** A JSON list that is parsed on first use. */
export class LazyList<Value = unknown> {
  private values: Value[] | undefined;

  constructor(
    private readonly json: Buffer,
    private readonly unpack?: (packed: never, index: number) => Value,
  ) {}

  all(): Value[] {
    if (this.values) return this.values;
    const stored = JSON.parse(decodeText(this.json)) as never[];
    return (this.values = this.unpack ? stored.map(this.unpack) : stored);
  }
}
