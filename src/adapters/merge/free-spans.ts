interface Span {
  first: number;
  end: number;
}

/** Hands out parts of a length that can grow, and takes them back. */
export class FreeSpans {
  length = 0;
  freeLength = 0;
  /** In order, and none touches the next. */
  readonly #spans: Span[] = [];
  /** A search goes on from the last one's place, so that it does not pass the same gaps again and again. */
  #cursor = 0;

  /** Gives -1 if no gap is long enough. */
  take(length: number): number {
    const spans = this.#spans;
    for (let tried = 0; tried < spans.length; tried++) {
      const at = (this.#cursor + tried) % spans.length;
      const span = spans[at];
      if (span.end - span.first < length) continue;
      this.#cursor = at;
      this.freeLength -= length;
      span.first += length;
      if (span.first === span.end) spans.splice(at, 1);
      return span.first - length;
    }
    return -1;
  }

  give(first: number, length: number): void {
    if (length === 0) return;
    const spans = this.#spans;
    const end = first + length;
    let at = 0;
    for (let step = 2 ** Math.floor(Math.log2(spans.length)); step >= 1; step /= 2)
      if (spans[at + step - 1]?.first < first) at += step;
    const before = at > 0 && spans[at - 1].end === first ? spans[at - 1] : undefined;
    const after = spans[at]?.first === end ? spans[at] : undefined;
    if (before) before.end = after?.end ?? end;
    else if (after) after.first = first;
    else spans.splice(at, 0, { first, end });
    if (before && after) spans.splice(at, 1);
    this.freeLength += length;
    this.#cursor = 0;
  }

  grow(length: number): void {
    this.give(this.length, length - this.length);
    this.length = length;
  }
}
