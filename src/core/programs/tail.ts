/** The end of a stream, in bounded memory. It copies each chunk, since those that it kept would be collected late. */
export class Tail {
  truncated = false;
  private buffer = Buffer.alloc(0);
  private size = 0;

  constructor(private readonly limit: number) {}

  add(whole: Buffer): void {
    const { limit } = this;
    this.truncated ||= this.size + whole.length > limit;
    const chunk = whole.subarray(Math.max(0, whole.length - limit));
    if (this.size + chunk.length > 2 * limit) {
      this.buffer.copyWithin(0, this.size - limit, this.size);
      this.size = limit;
    }
    const needed = this.size + chunk.length;
    if (needed > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], Math.min(2 * needed, 2 * limit));
    this.size += chunk.copy(this.buffer, this.size);
  }

  bytes(): Buffer {
    let start = Math.max(0, this.size - this.limit);
    // Never cut inside a UTF-8 character.
    while (this.truncated && start < this.size && ((this.buffer[start] ?? 0) & 0xc0) === 0x80) start++;
    return this.buffer.subarray(start, this.size);
  }
}
