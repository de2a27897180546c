import type { Camera, Material, Object3D, Scene, Texture, WebGPURenderer } from 'three/webgpu';
import { NO_STATS, readStats, StatsQueue } from '../core/stats.js';
import type { ViewStats } from '../../index.js';
import { BatchDraws } from './batch-draws.js';
import { standIns } from './instanced-subject.js';
import {
  type DrawCall,
  type Hooks,
  installHooks,
  type RenderContext,
  type RenderItem,
  type Uploaded,
} from './internals.js';
import { asksForObjects } from './look-alikes.js';
import { isOrderFree, isWireframe } from './materials.js';
import { Render } from './render.js';
import { NO_OPTIONS, type Own, scan, type Session } from './scan.js';
import type { Subject } from './subject.js';
import { Subjects } from './subjects.js';

const drivers = new WeakMap<WebGPURenderer, Driver>();

/** Follows a renderer's renders, for all of its culled scenes and meshes. */
export class Driver implements Hooks {
  readonly subjects: Subjects;
  /** The next render of this scene and camera has occlusion. */
  occlusion?: { scene: Object3D; camera: Camera; afterDraws?(): void };
  readonly #renderer: WebGPURenderer;
  readonly #uninstall: () => void;
  readonly #sessions = new Map<Object3D, Session>();
  readonly #owned = new WeakMap<Object3D, Own>();
  #hasOwned = false;
  /** Renders nest, for shadows, mirrors and post-processing. Each is empty until it has a camera. */
  readonly #open: (Render | undefined)[] = [];
  /** The latest outermost render of each scene that has had subjects. */
  readonly #latest = new WeakMap<Object3D, Render>();
  readonly #statsQueue = new StatsQueue();
  readonly #plainCopies = new WeakSet<GPUTexture>();
  #scans = 0;
  #isFrame = false;

  static of(renderer: WebGPURenderer): Driver {
    return drivers.get(renderer) ?? new Driver(renderer);
  }

  static find(renderer: WebGPURenderer): Driver | undefined {
    return drivers.get(renderer);
  }

  private constructor(renderer: WebGPURenderer) {
    this.#renderer = renderer;
    this.subjects = new Subjects(renderer, (object) =>
      this.release((subject) => subject.object === object),
    );
    this.#uninstall = installHooks(renderer, this);
    drivers.set(renderer, this);
  }

  own(mesh: Object3D, own: Own): void {
    this.#owned.set(mesh, own);
    this.#hasOwned = true;
  }

  ownOf(mesh: Object3D): Own | undefined {
    return this.#owned.get(mesh);
  }

  hasSession(scene: Object3D): boolean {
    return this.#sessions.has(scene);
  }

  beginSession(scene: Object3D, session: Session): void {
    this.#sessions.set(scene, session);
  }

  endSession(scene: Object3D): void {
    this.#sessions.get(scene)?.lookAlikes.destroy();
    this.#sessions.delete(scene);
    this.release((subject) => subject.scene === scene && !this.#owned.has(subject.object));
  }

  /** Frees what some subjects hold, as soon as no render is under way. */
  release(isLeaving: (subject: Subject) => boolean): void {
    this.subjects.dismiss(isLeaving);
    if (this.#open.length === 0) this.#tidy();
  }

  /** Whether the scene's latest render had the object's instances in the culler. */
  isCulled(scene: Object3D, object: Object3D): boolean {
    const render = this.#latest.get(scene);
    const subject = this.subjects.get(render?.lookAlikes?.meshFor(object) ?? object);
    if (!render || subject?.scene !== scene) return false;
    this.#follow(render, [subject]);
    return render.culls(subject);
  }

  /** For the camera of the scene's latest render: over one mesh, or all. */
  readStats(scene: Object3D | undefined, only?: Object3D): Promise<ViewStats> {
    return this.#statsQueue.run(only ?? scene ?? this, () => this.#readStats(scene, only));
  }

  #readStats(scene: Object3D | undefined, only?: Object3D): Promise<ViewStats> {
    const [render, pool] = [scene && this.#latest.get(scene), this.subjects.pool];
    if (!render || !pool) return Promise.resolve({ ...NO_STATS, frame: render?.frame ?? 0 });
    const kept = render.subjects.filter((subject) => this.subjects.get(subject.object) === subject);
    this.#follow(render, kept);
    const asked = kept.filter(
      (subject) =>
        subject.crowd &&
        render.culls(subject) &&
        (only ?? subject.object) === subject.object &&
        subject.object.layers.test(render.camera.layers),
    );
    const crowds = asked.map(({ crowd }) => crowd!);
    return readStats(pool, crowds, render, (encoder) =>
      asked.forEach((subject) => subject.record(encoder)),
    );
  }

  render(proceed: () => unknown): unknown {
    this.#open.push(undefined);
    try {
      return proceed();
    } finally {
      this.#open.pop();
      if (this.#open.length === 0) {
        if (this.#isFrame) this.subjects.age();
        this.#isFrame = false;
        this.#tidy();
      }
    }
  }

  list(scene: Object3D, camera: Camera, context: RenderContext, list: object): void {
    // Bundles and compiles ask for lists too.
    if (this.#open.length === 0 || this.#open.at(-1)) return;
    const outers = this.#open.filter((render) => render !== undefined);
    const render = new Render(this.#renderer, scene, camera, context, list, outers.at(-1));
    this.#open[this.#open.length - 1] = render;
    render.wantsOcclusion = this.occlusion?.scene === scene && this.occlusion.camera === camera;
    if (render.served === render) this.#scan(render, outers);
    if (render.served.subjects.length > 0) render.begin(this.subjects.pool!);
  }

  push(list: object, item: RenderItem, proceed: (item: RenderItem) => void): void {
    const render = this.#open.at(-1);
    if (render?.list !== list || render.served.subjects.length === 0) return proceed(item);
    const [object, geometry, material, groupOrder, z, , clipping] = item;
    const shared = render.served.lookAlikes?.meshFor(object);
    const subject = this.subjects.get(shared ?? object);
    if (subject && !subject.isFollowed) this.#follow(render, [subject]);
    if (!subject || !render.culls(subject) || !(shared || subject.options.lods))
      return proceed(item);
    // The mesh comes once for each of its groups, and a shared one for each that it stands for.
    if (render.listed.has(subject.object)) return;
    render.listed.add(subject.object);
    if (shared) proceed([shared, geometry, material, groupOrder, z, null, clipping]);
    else subject.itemsFor(item).forEach(proceed);
  }

  object(object: Object3D, material: Material, proceed: () => void): void {
    const render = this.#open.at(-1);
    if (!render) return proceed();
    if (render.awaitsLatePhase && !isOrderFree(material)) render.runLatePhase();
    const standIn = standIns.get(object);
    const subject = standIn?.subject ?? this.subjects.get(object);
    this.#owned.get(subject?.object ?? object)?.beforeDraw();
    if (!subject) return proceed();
    // A nested render may have met it again since it was listed.
    if (!subject.isFollowed) this.#follow(render, [subject]);
    const lod = standIn?.lod ?? 0;
    const ignoresOrder = render.isShadow && !this.#renderer.shadowMap.transmitted;
    const isWanted = render.culls(subject) && subject.suits(material, ignoresOrder);
    subject.around(isWanted, (isCulled) => {
      render.drawing = isCulled ? { object, subject, lod, material } : undefined;
      // Without culling, the finest LOD draws every instance.
      if (isCulled || lod === 0) proceed();
      render.drawing = undefined;
    });
  }

  upload(attribute: Uploaded): void {
    this.subjects.uploads.note(attribute);
  }

  /** A `BatchedMesh` asks for its list of draws to be uploaded in every frame, but a plain one never changes. */
  isUploaded(texture: Texture, copy: GPUTexture): boolean {
    const wasPlain = this.#plainCopies.delete(copy);
    if (!BatchDraws.isPlain(texture)) return false;
    this.#plainCopies.add(copy);
    return wasPlain;
  }

  draw(call: DrawCall): boolean {
    const render = this.#open.at(-1);
    const drawing = render?.drawing;
    return drawing?.object === call[0].object && (render!.draw(call, drawing) || drawing.lod > 0);
  }

  read(context: RenderContext): void {
    const render = this.#open.at(-1);
    if (render?.context === context && render.awaitsLatePhase) render.runLatePhase();
  }

  finish(context: RenderContext): void {
    const render = this.#open.at(-1);
    if (render?.context !== context) return;
    if (render.awaitsLatePhase) render.runLatePhase();
    render.submit();
    if (render.wantsOcclusion) this.occlusion?.afterDraws?.();
  }

  dispose(): void {
    for (const scene of this.#sessions.keys()) this.endSession(scene);
    this.#hasOwned = false;
    this.release(() => true);
  }

  #scan(render: Render, outers: readonly Render[]): void {
    const { scene } = render;
    const session = this.#sessions.get(scene);
    if (!session && !this.#hasOwned) return;
    const isOutermost = !outers.some((outer) => outer.scene === scene);
    const lookAlikes =
      session && isOutermost && !asksForObjects(this.#renderer, scene as Scene)
        ? session.lookAlikes
        : undefined;
    const subjects: Subject[] = [];
    lookAlikes?.begin();
    scan(scene, {
      session,
      lookAlikes,
      owned: this.#owned,
      isKnown: (mesh) => this.subjects.get(mesh) !== undefined,
      found: (mesh, options) =>
        subjects.push(this.subjects.meet(mesh, options, this.#owned.has(mesh))),
    });
    for (const mesh of lookAlikes?.end(session!.minInstances) ?? [])
      subjects.push(
        Object.assign(this.subjects.meet(mesh, NO_OPTIONS, false), { standsForOthers: true }),
      );

    const latest = this.#latest.get(scene);
    if (subjects.length === 0 && !latest && !session) return;
    Object.assign(render, {
      scan: ++this.#scans,
      subjects,
      lookAlikes,
      frame: (latest?.frame ?? 0) + 1,
    });
    for (const subject of subjects) {
      subject.scan = render.scan;
      subject.scene = scene;
    }
    render.hasWireframeOverride = isWireframe((scene as Scene).overrideMaterial);
    this.#follow(
      render,
      subjects.filter(({ canWait }) => !canWait),
    );
    if (isOutermost) this.#latest.set(scene, render);
    this.#isFrame = true;
  }

  /** Most meshes are followed only once they are listed, so those off screen cost next to nothing. */
  #follow(render: Render, subjects: readonly Subject[]): void {
    const due = subjects.filter(
      (subject) => !subject.isFollowed && subject.scan >= render.served.scan,
    );
    if (due.length === 0) return;
    this.subjects.follow(due, {
      frame: this.subjects.frame,
      mayEdit: !this.#open.some((outer) => outer?.hasDraws),
      hasWireframeOverride: render.served.hasWireframeOverride,
    });
  }

  #tidy(): void {
    this.subjects.tidy();
    if (this.#hasOwned || this.#sessions.size > 0 || drivers.get(this.#renderer) !== this) return;
    this.#uninstall();
    drivers.delete(this.#renderer);
  }
}
