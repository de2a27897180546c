import type { Object3D } from 'three/webgpu';
import type { Refusal } from '../../core/refusals.js';
import type { Member } from './member.js';

/** So many changes are worth a survey at once. */
export const MANY_CHANGES = 32;
export const NO_SLOT = -1;
/** In milliseconds. */
const REST = { leastUse: 1000, first: 1000, longest: 16_000 };

/** What is known of one object. */
export class SceneNode {
  readonly object: Object3D;
  member?: Member = undefined;
  /** As of the last walk that came by. */
  children?: Children = undefined;
  isSurveyed = false;
  /** Why the last survey left it to three.js. */
  refusal?: Refusal = undefined;
  isChangedByHook = false;
  /** three.js has been given it in some render. */
  wasListed = false;
  /** The latest survey that came by. It may come twice, if the object has got another parent meanwhile. */
  surveyedIn = 0;
  restsUntil = 0;
  #undone = 0;

  constructor(object: Object3D) {
    this.object = object;
  }

  /** It has not stayed as it was merged, and is not merged again just yet. */
  get isResting(): boolean {
    return this.restsUntil > 0 && performance.now() < this.restsUntil;
  }

  /** Each merge in a row that is undone at once doubles the wait for the next. */
  noteUndone({ mergedAt, dormantSince }: Member): void {
    const now = performance.now();
    const isInVain = Math.min(dormantSince, now) - mergedAt < REST.leastUse;
    this.#undone = isInVain ? this.#undone + 1 : 0;
    if (this.#undone < 2) return;
    this.restsUntil = now + Math.min(REST.first * 2 ** (this.#undone - 2), REST.longest);
  }
}

/** The children of one object, so that a walk needs no look-up, and does not touch the nodes of members. */
export class Children {
  readonly parent: Object3D;
  readonly objects: Object3D[] = [];
  readonly nodes: SceneNode[] = [];
  readonly slots: number[] = [];
  membership = 0;
  /** The parent's world matrix at the last update, and a number that changes with that. */
  readonly world: number[] = [];
  stamp = 0;

  constructor(parent: Object3D) {
    this.parent = parent;
  }
}

/** A scene's tree, kept beside it, so that the user's objects gain nothing. */
export class SceneMirror {
  /** Rises whenever the user's code may have run. What was read in one epoch holds until the next. */
  epoch = 0;
  /** About how many meshes have come, gone or been edited since the last survey began. */
  changes = 0;
  /** Rises when a node gains or loses its member. */
  #membership = 0;
  readonly #nodes = new WeakMap<Object3D, SceneNode>();

  find(object: Object3D): SceneNode | undefined {
    return this.#nodes.get(object);
  }

  nodeOf(object: Object3D): SceneNode {
    let node = this.#nodes.get(object);
    if (!node) {
      node = new SceneNode(object);
      this.#nodes.set(object, node);
    }
    return node;
  }

  setMember(object: Object3D, member: Member | undefined): void {
    const node = this.nodeOf(object);
    node.member = member;
    node.isSurveyed = member !== undefined;
    this.#membership++;
  }

  /** A walk then calls `slotOf` for each child in turn, and `trim`. */
  childrenOf(node: SceneNode): Children {
    node.children ??= new Children(node.object);
    const { children } = node;
    if (children.membership === this.#membership) return children;
    children.membership = this.#membership;
    children.nodes.forEach(
      ({ member }, index) => (children.slots[index] = member?.slot ?? NO_SLOT),
    );
    return children;
  }

  /** Of the child's member, or `NO_SLOT`. The child is most often where it was. */
  slotOf(children: Children, index: number, object: Object3D): number {
    if (index >= children.objects.length || children.objects[index] !== object)
      this.#place(children, index, object);
    return children.slots[index];
  }

  /** Lets go of what has been removed from an object that no walk has entered since. */
  prune(object: Object3D): void {
    const node = this.find(object);
    if (node?.children?.objects.some(({ parent }) => parent !== object)) node.children = undefined;
  }

  /** Forgets the children after the first `count`. */
  trim(children: Children, count: number): void {
    if (children.objects.length <= count) return;
    for (const node of children.nodes.splice(count)) this.#noteGone(node, children);
    children.objects.length = count;
    children.slots.length = count;
  }

  #place(children: Children, index: number, object: Object3D): void {
    const node = this.nodeOf(object);
    if (index < children.nodes.length) this.#noteGone(children.nodes[index], children);
    children.objects[index] = object;
    children.nodes[index] = node;
    children.slots[index] = node.member?.slot ?? NO_SLOT;
  }

  #noteGone({ object, children }: SceneNode, { parent }: Children): void {
    if (object.parent !== parent) this.changes += children ? MANY_CHANGES : 1;
  }
}
