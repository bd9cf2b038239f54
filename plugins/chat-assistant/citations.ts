import type { Catalog } from '../../src/api';
import type { Reply } from '../chat/contract';

const CITATION = /\[\[([^[\]\n]{1,200})\]\]/;
/** What the next piece may turn into a citation. */
const OPEN_END = /\[(\[[^[\]\n]{0,200}\]?)?$/;

/** Streams a model's text, turning each `[[id]]` of a real item into a link. An invented one stays plain text. */
export class CitingWriter {
  private held = '';
  private isInCode = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly reply: Reply,
  ) {}

  async write(piece: string): Promise<void> {
    let text = this.held + piece;
    for (let match; (match = CITATION.exec(text)); text = text.slice(match.index + match[0].length)) {
      this.show(text.slice(0, match.index));
      const item = this.isInCode ? undefined : (await this.catalog.resolve(match[1] ?? ''))?.item;
      if (item?.path) this.reply.cite(item.path, item.id);
      else this.show(match[0]);
    }
    this.held = OPEN_END.exec(text)?.[0] ?? '';
    this.show(text.slice(0, text.length - this.held.length));
  }

  flush(): void {
    this.show(this.held);
    this.held = '';
  }

  private show(text: string): void {
    if (text.split('`').length % 2 === 0) this.isInCode = !this.isInCode;
    if (text) this.reply.markdown(text);
  }
}
