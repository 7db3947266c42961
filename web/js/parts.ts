/** Joins the two parts of the wasm, which `crates/xtask/src/split` makes. */

const HEADER_LENGTH = 8;
const CODE_SECTION = 10;
/** What stands in the first part for a function that is in the rest, after its length. */
const STUB = [0x00, 0x00, 0x0b];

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

  /** A length and so many bytes, both. */
  sized(): Uint8Array {
    const start = this.at;
    const length = this.number();
    this.at += length;
    return this.#bytes.subarray(start, this.at);
  }
}

export function join(first: Uint8Array, rest: Uint8Array): Uint8Array<ArrayBuffer> {
  const [own, others] = [new Reader(first), new Reader(rest)];
  while (own.number() !== CODE_SECTION) own.sized();
  // The rest is one section: its id, its length and its empty name come before the functions.
  for (let field = 0; field < 3; field++) others.number();

  const whole = new Uint8Array(first.length + rest.length);
  let length = 0;
  const add = (bytes: ArrayLike<number>): void => {
    whole.set(bytes, length);
    length += bytes.length;
  };
  add(first.subarray(0, own.at));
  // The section's length is filled in last, so it takes the five bytes that any length fits in.
  const code = (length += 5);
  own.number();
  const counted = own.at;
  const count = own.number();
  add(first.subarray(counted, own.at));
  for (let index = 0; index < count; index++) {
    const body = own.sized();
    const isStub = body.length === STUB.length + 1 && STUB.every((byte, at) => body[at + 1] === byte);
    add(isStub ? others.sized() : body);
  }
  whole.set([0, 7, 14, 21, 28].map((shift) => (((length - code) >>> shift) % 128) + (shift < 28 ? 128 : 0)), code - 5);
  add(first.subarray(own.at));
  return whole.subarray(0, length);
}
