import { CullError } from '../../index.js';
import type { RangeContents } from './instance-range.js';
import type { InstanceStore, Placement, StoreLayout } from './instance-store.js';
import { originNear } from './matrices.js';
import type { Use } from './view-cache.js';
import { storeKeyOf, type ViewKey } from './view-key.js';

interface StoreHost {
  readonly device: GPUDevice;
  readonly clampsShadowDepth: boolean;
}

let Store: typeof InstanceStore | undefined;

/** The engine draws until the culler's kernels are compiled, so its first frame need not wait for their download either. */
export async function loadCuller(): Promise<void> {
  Store = (await import('./instance-store.js')).InstanceStore;
}

/** A store for each layout and view key, and another when one is full. */
export class InstanceStores {
  /** Nothing can be placed while it is set. */
  loading?: Promise<void>;
  readonly #host: StoreHost;
  readonly #stores = new Set<InstanceStore>();
  #loadFailure?: Error;

  constructor(host: StoreHost) {
    this.#host = host;
    if (Store) return;
    this.loading = loadCuller()
      .catch((error: Error) => void (this.#loadFailure = error))
      .finally(() => (this.loading = undefined));
  }

  /** `upcoming` counts the ids of the meshes with the same key that are about to follow. */
  place(layout: StoreLayout, viewKey: ViewKey, contents: RangeContents, upcoming = 0): Placement {
    if (!Store) throw this.#loadFailure!;
    const { length, parent } = contents;
    if (length > layout.maxInstances)
      throw new CullError(
        'limit-exceeded',
        `it has room for ${length} instances, and this device allows ${layout.maxInstances}`,
      );
    const key = storeKeyOf(layout, viewKey);
    let store = [...this.#stores].find((one) => one.key === key && one.canTake(length));
    if (!store) {
      const { device, clampsShadowDepth } = this.#host;
      const origin = originNear(parent);
      store = new Store(device, { layout, viewKey, origin, clampsShadowDepth });
      this.#stores.add(store);
    }
    return { store, range: store.add(contents, upcoming) };
  }

  /** Nothing if all have their pipelines for these uses. */
  waitFor(uses: readonly Use[]): Promise<unknown> | undefined {
    const pending = [...this.#stores].flatMap(({ pipelines }) => pipelines.waitFor(uses) ?? []);
    return pending.length > 0 ? Promise.all(pending) : undefined;
  }

  /** Marks the stores that have failed or are far too large, and says whether there are any. */
  abandonUnfit(): boolean {
    let isAny = false;
    for (const store of this.#stores) {
      store.isAbandoned ||= store.failure !== undefined || store.isOversized;
      isAny ||= store.isAbandoned;
    }
    return isAny;
  }

  /** Call it when no draw is recorded. */
  destroyEmpty(): void {
    for (const store of this.#stores) {
      if (store.ranges.length > 0) continue;
      store.destroy();
      this.#stores.delete(store);
    }
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    for (const store of this.#stores) store.endFrame();
  }
}
