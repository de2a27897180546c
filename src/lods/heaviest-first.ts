/** A binary heap. Sorting thousands of jobs whenever one joins would hold up a frame. */
export class HeaviestFirst<Item extends { readonly triangles: number }> {
  readonly #items: Item[] = [];

  get size(): number {
    return this.#items.length;
  }

  push(item: Item): void {
    const items = this.#items;
    let at = items.length;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (items[parent].triangles >= item.triangles) break;
      items[at] = items[parent];
      at = parent;
    }
    items[at] = item;
  }

  pop(): Item | undefined {
    const items = this.#items;
    const heaviest = items[0];
    const last = items.pop();
    if (!last || items.length === 0) return last;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1].triangles > items[child].triangles) child++;
      if (items[child].triangles <= last.triangles) break;
      items[at] = items[child];
      at = child;
    }
    items[at] = last;
    return heaviest;
  }
}
