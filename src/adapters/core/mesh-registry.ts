import type { Engine, EngineTypes, MeshVisitor } from './engine.js';
import { GeneratedLods } from './generated-lods.js';
import { InstanceStores } from './instance-stores.js';
import { MemoryProbe } from './memory-probe.js';
import { MeshProxy, type Snapshot } from './mesh-proxy.js';
import { changesPicture, type MeshOptions, type Settings } from './options.js';
import { isWanted } from './rules.js';
import type { Use } from './view-cache.js';
import { storeKeyOf, viewKeyOf } from './view-key.js';

/** This often, in frames, the meshes that have not been in the scene since the last time give up their memory. */
export const SWEEP_FRAMES = 300;
const NO_OPTIONS = {};
const NEVER = -1;

/** A proxy, with what the scans have seen of its mesh. They are one object, since a draw reads both. */
export class RegisteredMesh<Types extends EngineTypes> extends MeshProxy<Types> {
  /** As of the last scan. */
  wantedOptions: MeshOptions<Types['lod']> = NO_OPTIONS;
  /** The `minInstances` that it has reached. It stays culled as its count goes up and down. */
  reached = NEVER;
  /** The frame in which a scan last found it, and the scan after which it was last synced. */
  foundIn = NEVER;
  syncedAfter = NEVER;
  wasFoundSinceSweep = false;
}

/** The meshes of a scene that are worth culling. */
export class MeshRegistry<Types extends EngineTypes> {
  /** The frame of the latest scan. */
  scannedFrame = 0;
  readonly #generated: GeneratedLods;
  readonly #engine: Engine<Types>;
  readonly #settings: Settings<Types['mesh'], Types['lod']>;
  readonly #open: readonly { readonly hasDraws: boolean }[];
  readonly #stores: InstanceStores;
  readonly #proxies = new Map<Types['mesh'], RegisteredMesh<Types>>();
  readonly #memoryProbe = new MemoryProbe();
  readonly #leaving = new Set<Types['mesh']>();
  readonly #urgent = new Set<RegisteredMesh<Types>>();
  /** The options of meshes, with the scene's `minPixels` filled in. */
  #filled = { minPixels: 0, byOwn: new WeakMap<object, MeshOptions<Types['lod']>>() };
  #lodsVersion = 0;
  #scans = 0;
  #framesSinceSweep = 0;

  /** `open` has the submissions that are being recorded. */
  constructor(
    engine: Engine<Types>,
    settings: Settings<Types['mesh'], Types['lod']>,
    open: readonly { readonly hasDraws: boolean }[],
  ) {
    this.#engine = engine;
    this.#settings = settings;
    this.#open = open;
    this.#stores = new InstanceStores(engine);
    this.#generated = new GeneratedLods(engine, settings);
  }

  beginScan(frame: number): void {
    this.scannedFrame = frame;
    this.#scans++;
    this.#urgent.clear();
    if (this.#lodsVersion !== this.#generated.version)
      for (const proxy of this.#proxies.values()) proxy.isPending = true;
    this.#lodsVersion = this.#generated.version;
    if (this.#editableStores()) this.#leaveUnfitStores();
  }

  /** Takes each mesh that the scan finds. */
  readonly visit: MeshVisitor<Types['mesh']> = (mesh, count) => {
    const proxy = this.admit(mesh, count);
    if (proxy && (proxy.isPending || changesPicture(proxy.wantedOptions))) this.#urgent.add(proxy);
  };

  /**
   * Syncs the meshes that cannot wait for their draws: new ones, which need room, and those whose options
   * change the picture, which must not miss a frame.
   */
  endScan(): void {
    const urgent = [...this.#urgent];
    this.#urgent.clear();
    this.#syncTogether(urgent);
  }

  scan(frame: number): void {
    this.beginScan(frame);
    this.#engine.eachMesh(this.visit);
    this.endScan();
  }

  /** A scan outside the frames, in which every mesh takes on its LODs, or asks for them at once. */
  scanAll(frame: number): void {
    const generated = this.#generated;
    generated.version++;
    generated.isHurried = true;
    try {
      this.scan(frame);
    } finally {
      generated.isHurried = false;
    }
  }

  /** Nothing once meshes can be placed. */
  waitForCuller(): Promise<void> | undefined {
    return this.#stores.loading;
  }

  /** Nothing if no LODs are being made. */
  waitForLods(): Promise<void> | undefined {
    const { jobs } = this.#generated;
    return jobs.isBusy ? jobs.settled() : undefined;
  }

  /** Nothing if there are all the pipelines for these uses. */
  waitForPipelines(uses: readonly Use[]): Promise<unknown> | undefined {
    return this.#stores.waitFor(uses);
  }

  /** The proxy of a mesh that this frame's scans have found, whether or not that can be culled. */
  get(mesh: Types['mesh']): RegisteredMesh<Types> | undefined {
    const proxy = this.#proxies.get(mesh);
    return proxy?.foundIn === this.scannedFrame ? proxy : undefined;
  }

  /** Also those that the scans no longer find. */
  all(): MeshProxy<Types>[] {
    return [...this.#proxies.values()].filter(({ mesh }) => !this.#engine.isDisposed?.(mesh));
  }

  /** Most meshes are synced only when they are drawn, so those off screen cost next to nothing. */
  isSynced(proxy: RegisteredMesh<Types>): boolean {
    return proxy.syncedAfter === this.#scans;
  }

  sync(proxy: RegisteredMesh<Types>, call?: Types['call']): void {
    const snapshot = this.#read(proxy, call);
    if (snapshot) proxy.apply(snapshot, this.#editableStores());
  }

  /** The mesh goes at the next `collect`, unless a scan finds it first. */
  dismiss(mesh: Types['mesh']): void {
    if (this.#proxies.has(mesh)) this.#leaving.add(mesh);
  }

  /** Dismisses the meshes that have not been in the scene since the last call. */
  sweep(): void {
    this.#framesSinceSweep = 0;
    if (this.#proxies.size === 0) return;
    this.#leaveUnfitStores();
    // A frame that draws none of the meshes may have no scan.
    this.#engine.eachMesh((mesh) => {
      const proxy = this.get(mesh);
      if (proxy) proxy.wasFoundSinceSweep = true;
    });
    for (const proxy of this.#proxies.values()) {
      if (proxy.wasFoundSinceSweep) proxy.source.trim?.();
      else this.#leaving.add(proxy.mesh);
      proxy.wasFoundSinceSweep = false;
    }
  }

  /** Call it when no draw is recorded. */
  collect(): void {
    for (const mesh of this.#leaving) {
      const proxy = this.#proxies.get(mesh)!;
      this.#leaving.delete(mesh);
      this.#proxies.delete(mesh);
      proxy.destroy();
    }
    this.#generated.collect();
    this.#stores.destroyEmpty();
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    if (++this.#framesSinceSweep === SWEEP_FRAMES) this.sweep();
    const waiting: RegisteredMesh<Types>[] = [];
    const lacking: RegisteredMesh<Types>[] = [];
    for (const proxy of this.#proxies.values()) {
      if (proxy.hasFailed) proxy.release();
      if (proxy.lackedBytes > 0) lacking.push(proxy);
      if (this.#engine.isDisposed?.(proxy.mesh)) this.#leaving.add(proxy.mesh);
      if (proxy.isPending && proxy.foundIn === this.scannedFrame) waiting.push(proxy);
    }
    this.collect();
    if (lacking.length > 0) this.#memoryProbe.endFrame(this.#engine.device, lacking);
    // One that shows only after other draws, as in a mirror, is never there when a frame begins.
    this.#syncTogether(waiting.filter(({ mesh }) => this.#proxies.has(mesh)));
    this.#stores.endFrame();
  }

  dismissAll(): void {
    for (const mesh of this.#proxies.keys()) this.#leaving.add(mesh);
  }

  /** The same object for as long as they stay the same. */
  optionsOf(mesh: Types['mesh']): MeshOptions<Types['lod']> {
    const { minPixels } = this.#settings.options;
    const own = this.#settings.byMesh.get(mesh) ?? NO_OPTIONS;
    if (minPixels === 0) return own;
    if (this.#filled.minPixels !== minPixels) this.#filled = { minPixels, byOwn: new WeakMap() };
    const { byOwn } = this.#filled;
    if (!byOwn.has(own)) byOwn.set(own, { minPixels, ...own });
    return byOwn.get(own)!;
  }

  /** Takes note of a mesh that may be drawn in this frame. */
  admit(mesh: Types['mesh'], count: number): RegisteredMesh<Types> | undefined {
    const { minInstances } = this.#settings.options;
    const options = this.optionsOf(mesh);
    let proxy = this.#proxies.get(mesh);
    const isLargeEnough = count >= minInstances || proxy?.reached === minInstances;
    if (!isWanted(this.#settings.options, options, isLargeEnough)) {
      if (proxy) proxy.foundIn = NEVER;
      return undefined;
    }
    if (!proxy) {
      proxy = new RegisteredMesh(mesh, this.#engine, this.#generated);
      this.#proxies.set(mesh, proxy);
    }
    if (this.#leaving.size > 0) this.#leaving.delete(mesh);
    proxy.isPending ||= proxy.wantedOptions !== options;
    proxy.wantedOptions = options;
    proxy.reached = isLargeEnough ? minInstances : NEVER;
    proxy.foundIn = this.scannedFrame;
    proxy.wasFoundSinceSweep = true;
    return proxy;
  }

  /** Their meshes find new places when they are next synced. Call it when no draw is recorded. */
  #leaveUnfitStores(): void {
    if (!this.#stores.abandonUnfit()) return;
    for (const proxy of this.#proxies.values()) {
      const store = proxy.placement?.store;
      if (!store?.isAbandoned) continue;
      if (store.failure) proxy.giveUp(store.failure);
      proxy.release();
      proxy.isPending = true;
    }
    this.#stores.destroyEmpty();
  }

  /** Nothing while draws are recorded, which an edit would move. */
  #editableStores(): InstanceStores | undefined {
    for (const { hasDraws } of this.#open) if (hasDraws) return undefined;
    return this.#stores;
  }

  /** A mesh that has been drawn must stay as it is until that draw has been submitted. */
  #read(proxy: RegisteredMesh<Types>, call?: Types['call']): Snapshot<Types> | undefined {
    proxy.syncedAfter = this.#scans;
    if (proxy.openSubmissions > 0) return undefined;
    return proxy.read(proxy.wantedOptions, this.scannedFrame, call);
  }

  /** Meshes that come together cost their store one growth. */
  #syncTogether(proxies: readonly RegisteredMesh<Types>[]): void {
    if (proxies.length === 0) return;
    const upcoming = new Map<string, number>();
    const steps = proxies.toReversed().flatMap((proxy) => {
      const snapshot = this.#read(proxy);
      if (!snapshot) return [];
      if (proxy.placement) return { proxy, snapshot, later: 0 };
      const key = storeKeyOf(
        snapshot.state.layout,
        viewKeyOf(snapshot.options, snapshot.state.shapes),
      );
      const later = upcoming.get(key) ?? 0;
      upcoming.set(key, later + snapshot.state.length);
      return { proxy, snapshot, later };
    });
    const stores = this.#editableStores();
    for (const { proxy, snapshot, later } of steps.reverse()) proxy.apply(snapshot, stores, later);
  }
}
