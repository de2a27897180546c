// Group 0 holds what lasts. Group 1 holds a call's parameters, which are reached by dynamic
// offsets, so that its bind groups last as long as a page of them.

import type { BufferSlice } from './buffers.js';
import type { KernelBinding } from './wgsl-module.js';

export type Resource = BufferSlice | GPUTextureView;

export const PARAMS_GROUP = 1;
const COMPUTE_STAGE = 0x4;
/** Bounds what is kept for a caller who binds ever new offsets of one buffer. */
const MAX_KEPT = 4096;

/** A step on the path through a bind group's resources. It goes when one of them is collected. */
interface Branch {
  next?: WeakMap<object, Map<number | string, Branch>>;
  group?: GPUBindGroup;
}

function layoutEntry({ group, binding, kind }: KernelBinding): GPUBindGroupLayoutEntry {
  const entry = { binding, visibility: COMPUTE_STAGE };
  if (kind === 'uniform' || kind === 'storage' || kind === 'read-only-storage')
    return { ...entry, buffer: { type: kind, hasDynamicOffset: group === PARAMS_GROUP } };
  // The only textures are depth, which compatibility mode reads as unfilterable floats.
  const multisampled = kind === 'multisampled-texture';
  const viewDimension = kind === 'texture-array' ? '2d-array' : '2d';
  return { ...entry, texture: { sampleType: 'unfilterable-float', multisampled, viewDimension } };
}

function follow(branch: Branch, owner: object, key: number | string): Branch {
  branch.next ??= new WeakMap();
  let byKey = branch.next.get(owner);
  if (!byKey) {
    byKey = new Map();
    branch.next.set(owner, byKey);
  }
  let next = byKey.get(key);
  if (!next) {
    next = {};
    byKey.set(key, next);
  }
  return next;
}

/** A bind group layout, and the bind groups that were made with it. */
export class GroupLayout {
  readonly layout: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #bindings: readonly KernelBinding[];
  readonly #dynamic: boolean;
  #root: Branch = {};
  #made = 0;

  constructor(device: GPUDevice, bindings: readonly KernelBinding[]) {
    this.#device = device;
    this.#bindings = bindings;
    this.#dynamic = bindings[0]?.group === PARAMS_GROUP;
    const entries = bindings.map(layoutEntry);
    this.layout = device.createBindGroupLayout({ label: 'webgpu-cull', entries });
  }

  bindGroup(resources: readonly Resource[]): GPUBindGroup {
    let branch = this.#root;
    for (const resource of resources) {
      if ('buffer' in resource) {
        const { buffer, offset, size } = resource;
        branch = follow(branch, buffer, this.#dynamic || offset === 0 ? size : `${offset} ${size}`);
      } else branch = follow(branch, resource, 0);
    }
    branch.group ??= this.#create(resources);
    return branch.group;
  }

  #create(resources: readonly Resource[]): GPUBindGroup {
    this.#made++;
    if (this.#made % MAX_KEPT === 0) this.#root = {};
    const entries = resources.map((resource, index) => ({
      binding: this.#bindings[index].binding,
      resource: this.#dynamic ? { ...(resource as BufferSlice), offset: 0 } : resource,
    }));
    return this.#device.createBindGroup({ label: 'webgpu-cull', layout: this.layout, entries });
  }
}

const layouts = new WeakMap<GPUDevice, Map<string, GroupLayout>>();

/** Kernels that bind alike share a layout, and so their bind groups. */
export function groupLayout(device: GPUDevice, bindings: readonly KernelBinding[]): GroupLayout {
  const cache = layouts.get(device) ?? new Map<string, GroupLayout>();
  const key = JSON.stringify(bindings.map(layoutEntry));
  const layout = cache.get(key) ?? new GroupLayout(device, bindings);
  layouts.set(device, cache.set(key, layout));
  return layout;
}
