// Counts what a device is asked to draw. three.js cannot, as the sizes of culled draws are known only on the GPU.

export interface Drawn {
  readonly draws: number;
  readonly triangles: number;
}

interface Counts {
  draws: number;
  triangles: number;
  /** Each has a corner count and an instance count for some indirect draws. */
  readonly copies: GPUBuffer[];
}

type Method = (...args: never[]) => unknown;

function after<Name extends string, Target extends Record<Name, Method>>(
  target: Target,
  name: Name,
  observe: (result: ReturnType<Target[Name]>, ...args: Parameters<Target[Name]>) => unknown,
): void {
  const real = target[name].bind(target);
  const value = (...args: Parameters<Target[Name]>): unknown => {
    const result = real(...args) as ReturnType<Target[Name]>;
    observe(result, ...args);
    return result;
  };
  Object.defineProperty(target, name, { configurable: true, writable: true, value });
}

/** Make it before the device's first pipeline. It costs next to nothing between counts. */
export class DrawMeter {
  private readonly withoutTriangles = new WeakSet<GPURenderPipeline>();
  private counts?: Counts;

  constructor(private readonly device: GPUDevice) {
    after(device, 'createRenderPipeline', (pipeline, { primitive }) => {
      const { topology = 'triangle-list' } = primitive ?? {};
      if (topology !== 'triangle-list') this.withoutTriangles.add(pipeline);
    });
    after(device, 'createCommandEncoder', (encoder) => {
      // An engine may make its encoder a frame ahead.
      after(
        encoder,
        'beginRenderPass',
        (pass) => this.counts && this.watch(encoder, pass, this.counts),
      );
    });
  }

  async count(draw: () => unknown): Promise<Drawn> {
    const counts: Counts = { draws: 0, triangles: 0, copies: [] };
    this.counts = counts;
    try {
      await draw();
    } finally {
      this.counts = undefined;
    }
    // Otherwise the next frame that is timed would be charged for this one.
    await this.device.queue.onSubmittedWorkDone();
    for (const copy of counts.copies) {
      await copy.mapAsync(GPUMapMode.READ);
      const words = new Uint32Array(copy.getMappedRange());
      for (let at = 0; at < words.length; at += 2)
        counts.triangles += (words[at] / 3) * words[at + 1];
      copy.destroy();
    }
    return { draws: counts.draws, triangles: counts.triangles };
  }

  private watch(encoder: GPUCommandEncoder, pass: GPURenderPassEncoder, counts: Counts): void {
    const indirect: [GPUBuffer, number][] = [];
    let hasTriangles = true;
    after(
      pass,
      'setPipeline',
      (_, pipeline) => (hasTriangles = !this.withoutTriangles.has(pipeline)),
    );
    for (const name of ['draw', 'drawIndexed'] as const)
      after(pass, name, (_, ...[corners, instances = 1]) => {
        counts.draws++;
        if (hasTriangles) counts.triangles += (corners / 3) * instances;
      });
    for (const name of ['drawIndirect', 'drawIndexedIndirect'] as const)
      after(pass, name, (_, buffer, offset) => {
        counts.draws++;
        if (hasTriangles) indirect.push([buffer, offset]);
      });
    // Later culls write over the arguments.
    after(
      pass,
      'end',
      () => indirect.length > 0 && counts.copies.push(this.copy(encoder, indirect)),
    );
  }

  private copy(encoder: GPUCommandEncoder, draws: readonly [GPUBuffer, number][]): GPUBuffer {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const copy = this.device.createBuffer({ size: 8 * draws.length, usage });
    draws.forEach(([buffer, offset], at) =>
      encoder.copyBufferToBuffer(buffer, offset, copy, 8 * at, 8),
    );
    return copy;
  }
}
