import type { Engine, EngineTypes, MeshVisitor } from './engine.js';
import { storeKeyOf } from './instance-store.js';
import { InstanceStores } from './instance-stores.js';
import { MeshProxy } from './mesh-proxy.js';
import { changesPicture, type MeshOptions, type Settings } from './options.js';
import { isWanted } from './rules.js';
import { viewKeyOf } from './view-cache.js';

/** This often, in frames, the meshes that have not been in the scene since the last time give up their memory. */
export const SWEEP_FRAMES = 300;
const NO_OPTIONS = {};

/** Visits the meshes that a render may draw. */
export type MeshSearch<Types extends EngineTypes> = (visit: MeshVisitor<Types['mesh']>) => void;

/** What the frame loop has recorded and not yet culled. */
export interface RecordedDraws<Types extends EngineTypes> {
  /** Nothing that moves a draw may be done then. */
  hasAny(): boolean;
  has(proxy: MeshProxy<Types>): boolean;
}

interface Entry<Types extends EngineTypes> {
  readonly proxy: MeshProxy<Types>;
  /** As of the last scan. */
  options: MeshOptions<Types['lod']>;
  /** The `minInstances` that it has reached. It stays culled as its count goes up and down. */
  reached: number;
  /** The frame in which a scan last found it, and the scan after which it was last synced. */
  foundIn: number;
  syncedAfter: number;
  wasFoundSinceSweep: boolean;
}

/** The meshes of a scene that are worth culling. */
export class MeshRegistry<Types extends EngineTypes> {
  /** The frame of the latest scan. */
  scannedFrame = 0;
  readonly #engine: Engine<Types>;
  readonly #settings: Settings<Types['mesh'], Types['lod']>;
  readonly #recorded: RecordedDraws<Types>;
  readonly #stores: InstanceStores;
  readonly #entries = new Map<Types['mesh'], Entry<Types>>();
  readonly #leaving = new Set<Types['mesh']>();
  #scans = 0;
  #framesSinceSweep = 0;

  constructor(
    engine: Engine<Types>,
    settings: Settings<Types['mesh'], Types['lod']>,
    recorded: RecordedDraws<Types>,
  ) {
    this.#engine = engine;
    this.#settings = settings;
    this.#recorded = recorded;
    this.#stores = new InstanceStores(engine);
  }

  /**
   * Finds the meshes, and syncs those that cannot wait for their draws: new ones, which need room, and
   * those whose options change the picture, which must not miss a frame.
   */
  scan(frame: number, search: MeshSearch<Types>): void {
    this.scannedFrame = frame;
    this.#scans++;
    const urgent = new Set<Entry<Types>>();
    search((mesh, count) => {
      const entry = this.#admit(mesh, count);
      if (entry && (entry.proxy.isPending || changesPicture(entry.options))) urgent.add(entry);
    });
    if (urgent.size > 0) this.#syncTogether([...urgent]);
  }

  /** Whether this frame's scans have found it. */
  has(mesh: Types['mesh']): boolean {
    return this.#entries.get(mesh)?.foundIn === this.scannedFrame;
  }

  /** The proxy of a mesh that it has, whether or not that can be culled. */
  find(mesh: Types['mesh'], call?: Types['call']): MeshProxy<Types> | undefined {
    const entry = this.#entries.get(mesh);
    if (entry?.foundIn !== this.scannedFrame) return undefined;
    // Most meshes are synced only now, so those off screen cost next to nothing.
    if (entry.syncedAfter !== this.#scans) this.#sync(entry, call);
    return entry.proxy;
  }

  /** For a mesh that a hook has changed since it was synced. */
  resync(mesh: Types['mesh'], call: Types['call']): void {
    this.#sync(this.#entries.get(mesh)!, call);
  }

  /** All that `find` gives. */
  found(): MeshProxy<Types>[] {
    return [...this.#entries.keys()].flatMap((mesh) => this.find(mesh) ?? []);
  }

  /** The mesh goes at the next `collect`, unless a scan finds it first. */
  dismiss(mesh: Types['mesh']): void {
    if (this.#entries.has(mesh)) this.#leaving.add(mesh);
  }

  /** Call it when no draw is recorded. */
  collect(): void {
    for (const mesh of this.#leaving) {
      this.#entries.get(mesh)!.proxy.destroy();
      this.#entries.delete(mesh);
    }
    this.#leaving.clear();
    this.#stores.destroyEmpty();
  }

  /** Call it when no draw is recorded. */
  endFrame(): void {
    if (++this.#framesSinceSweep === SWEEP_FRAMES) this.sweep();
    for (const { proxy } of this.#entries.values()) {
      if (proxy.hasFailed) proxy.release();
      if (this.#engine.isDisposed?.(proxy.mesh)) this.#leaving.add(proxy.mesh);
    }
    this.collect();
    this.#stores.endFrame();
  }

  /** Dismisses the meshes that have not been in the scene since the last call. */
  sweep(): void {
    this.#framesSinceSweep = 0;
    // A frame that draws none of the meshes may have no scan.
    this.#engine.eachMesh((mesh) => {
      const entry = this.#entries.get(mesh);
      if (entry?.foundIn === this.scannedFrame) entry.wasFoundSinceSweep = true;
    });
    for (const [mesh, entry] of this.#entries) {
      if (entry.wasFoundSinceSweep) entry.proxy.source.trim?.();
      else this.#leaving.add(mesh);
      entry.wasFoundSinceSweep = false;
    }
  }

  destroy(): void {
    for (const mesh of this.#entries.keys()) this.#leaving.add(mesh);
    this.collect();
  }

  #admit(mesh: Types['mesh'], count: number): Entry<Types> | undefined {
    const { minInstances } = this.#settings.options;
    const options = this.#settings.byMesh.get(mesh) ?? NO_OPTIONS;
    let entry = this.#entries.get(mesh);
    const isLargeEnough = count >= minInstances || entry?.reached === minInstances;
    if (!isWanted(options, isLargeEnough)) {
      if (entry) entry.foundIn = NaN;
      return undefined;
    }
    entry ??= this.#add(mesh);
    if (this.#leaving.size > 0) this.#leaving.delete(mesh);
    entry.proxy.isPending ||= entry.options !== options;
    entry.options = options;
    entry.reached = isLargeEnough ? minInstances : NaN;
    entry.foundIn = this.scannedFrame;
    entry.wasFoundSinceSweep = true;
    return entry;
  }

  #add(mesh: Types['mesh']): Entry<Types> {
    const entry = {
      proxy: new MeshProxy(mesh, this.#engine),
      options: NO_OPTIONS,
      reached: NaN,
      foundIn: NaN,
      syncedAfter: NaN,
      wasFoundSinceSweep: false,
    };
    this.#entries.set(mesh, entry);
    return entry;
  }

  /** The stores, if they may be edited now. */
  get #editable(): InstanceStores | undefined {
    return this.#recorded.hasAny() ? undefined : this.#stores;
  }

  /** A mesh that has been drawn must stay as it is until that draw has been culled. */
  #read(entry: Entry<Types>, call?: Types['call']): ReturnType<MeshProxy<Types>['read']> {
    entry.syncedAfter = this.#scans;
    if (this.#recorded.has(entry.proxy)) return undefined;
    return entry.proxy.read(entry.options, this.scannedFrame, call);
  }

  #sync(entry: Entry<Types>, call?: Types['call']): void {
    const snapshot = this.#read(entry, call);
    if (snapshot) entry.proxy.apply(snapshot, this.#editable);
  }

  /** Meshes that come together cost their store one growth. */
  #syncTogether(entries: readonly Entry<Types>[]): void {
    const upcoming = new Map<string, number>();
    const steps = entries.toReversed().flatMap((entry) => {
      const snapshot = this.#read(entry);
      if (!snapshot) return [];
      if (entry.proxy.placement) return { proxy: entry.proxy, snapshot, later: 0 };
      const key = storeKeyOf(snapshot.state.layout, viewKeyOf(snapshot.options));
      const later = upcoming.get(key) ?? 0;
      upcoming.set(key, later + snapshot.state.length);
      return { proxy: entry.proxy, snapshot, later };
    });
    const stores = this.#editable;
    for (const { proxy, snapshot, later } of steps.reverse()) proxy.apply(snapshot, stores, later);
  }
}
