import type { Streams } from "../boundary.js";

export class Source implements Streams.Source {
  constructor(private rest: Uint8Array) {}

  read(length: number): Uint8Array {
    const piece = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return piece;
  }
}

export class Sink implements Streams.Sink {
  readonly pieces: Uint8Array[] = [];

  write(bytes: Uint8Array): void {
    this.pieces.push(bytes);
  }
}
