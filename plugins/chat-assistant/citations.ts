import { linksIn, type Catalog, type TextLink } from '../../src/api';
import type { Reply } from '../chat/contract';

/** What the next piece may turn into a citation. */
const OPEN_END = /\[(\[[^[\]\n]{0,200}\]?)?$/;

/** A piece may start inside a code span, so those are not looked for here. */
function firstWikilinkIn(text: string): TextLink | undefined {
  return linksIn(text.replaceAll('`', '\n')).find(({ syntax }) => syntax === 'wikilink');
}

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
    for (let link; (link = firstWikilinkIn(text)); text = text.slice(link.to)) {
      this.show(text.slice(0, link.from));
      const item = this.isInCode ? undefined : (await this.catalog.resolve(link.target))?.item;
      if (item?.path) this.reply.cite(item.path, item.id);
      else this.show(text.slice(link.from, link.to));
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
