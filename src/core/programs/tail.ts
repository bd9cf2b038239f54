/** The end of a stream, in bounded memory. */
export class Tail {
  truncated = false;
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly limit: number) {}

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    this.truncated ||= this.size > this.limit;
    if (this.size > 2 * this.limit) this.bytes();
  }

  bytes(): Buffer {
    const all = Buffer.concat(this.chunks);
    let start = Math.max(0, all.length - this.limit);
    // Never cut inside a UTF-8 character.
    while (this.truncated && ((all[start] ?? 0) & 0xc0) === 0x80) start++;
    const kept = all.subarray(start);
    [this.chunks, this.size] = [[kept], kept.length];
    return kept;
  }
}
