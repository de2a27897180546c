import { CullError } from '../../errors.js';
import type { Frustum } from '../../math/types.js';
import { badArgument, checkObject, describe } from '../../validate/arguments.js';
import { Service } from '../service.js';
import type { Boxes, CpuBoundsService, CullOptions, Spheres } from '../types.js';
import { createCpuBackend } from './backend.js';
import type { CpuStore } from './store.js';

export class CpuService extends Service<CpuStore> implements CpuBoundsService {
  constructor() {
    super(createCpuBackend());
  }

  cullSync(
    shapes: Boxes | Spheres,
    frustum: Frustum,
    output: Uint32Array,
    options: CullOptions = {},
  ): number {
    checkObject('options', options, ['exact']);
    if (!(output instanceof Uint32Array))
      throw badArgument(`output is ${describe(output)}; pass a Uint32Array`);
    const { store, selection } = this.sets.culled(shapes, frustum, options.exact);
    const length = store.mark(selection);
    if (length > output.length) {
      throw new CullError(
        'limit-exceeded',
        `output has room for ${output.length} indices, and ${length} are visible; make it as long as the set`,
      );
    }
    store.selector.write(output);
    return length;
  }
}
