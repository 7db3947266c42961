/** Joins the two parts of the wasm, which `crates/xtask/src/split` makes. */

const HEADER_LENGTH = 8;
const CODE_SECTION = 10;

class Reader {
  at = HEADER_LENGTH;
  readonly #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  /** An unsigned LEB128. */
  number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.at++];
      if (byte === undefined) throw new Error("a part of the wasm is cut short");
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  /** A length, and so many bytes. */
  sized(): Uint8Array {
    const length = this.number();
    return this.#bytes.subarray(this.at, (this.at += length));
  }
}

class Writer {
  readonly #bytes: Uint8Array<ArrayBuffer>;
  #length = 0;

  constructor(capacity: number) {
    this.#bytes = new Uint8Array(capacity);
  }

  add(bytes: Uint8Array): void {
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  /** Puts their length before the bytes that `write` adds. */
  sized(write: () => void): void {
    const start = this.#length;
    write();
    const digits = [];
    for (let rest = this.#length - start; rest > 0 || digits.length === 0; rest >>>= 7) {
      digits.push((rest % 128) + (rest >= 128 ? 128 : 0));
    }
    this.#bytes.copyWithin(start + digits.length, start, this.#length).set(digits, start);
    this.#length += digits.length;
  }

  done(): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(0, this.#length);
  }
}

export function join(first: Uint8Array, rest: Uint8Array): Uint8Array<ArrayBuffer> {
  const [own, cuts] = [new Reader(first), new Reader(rest)];
  while (own.number() !== CODE_SECTION) own.sized();
  const head = first.subarray(0, own.at);
  own.number();
  const counted = own.at;
  const count = own.number();
  // The rest is one section: its id, its length and its empty name come before the cuts.
  for (let field = 0; field < 3; field++) cuts.number();

  const whole = new Writer(first.length + rest.length);
  const mend = (): void => {
    let body = own.sized();
    // The distance to a cut counts the `unreachable` that stands in for it.
    for (let distance; (distance = cuts.number()); body = body.subarray(distance)) {
      whole.add(body.subarray(0, distance - 1));
      whole.add(cuts.sized());
    }
    whole.add(body);
  };
  whole.add(head);
  whole.sized(() => {
    whole.add(first.subarray(counted, own.at));
    for (let index = 0; index < count; index++) whole.sized(mend);
  });
  whole.add(first.subarray(own.at));
  // Data that was left out stands as zeros.
  const bytes = whole.done();
  for (let fromEnd; (fromEnd = cuts.number()); ) bytes.set(cuts.sized(), bytes.length - fromEnd);
  return bytes;
}
