import { WgslReflect } from 'wgsl_reflect/wgsl_reflect.module.js';
import { link, type WgslModule } from '../../../../src/gpu/wgsl-module.js';
import * as math from '../../../../src/math/index.js';

/** Every file of shaders/math, linked. */
export const mathSource = link(
  ...Object.values(
    import.meta.glob<WgslModule>('../../../../shaders/math/*.wgsl', {
      eager: true,
      import: 'default',
    }),
  ),
);

/** The reflected functions of shaders/math, by name. */
export const shaderFunctions = new Map(
  new WgslReflect(mathSource).functions.map((info) => [info.name, info]),
);

/** The functions of `webgpu-cull/math`, by names such as `vec3.add`. */
export const cpuFunctions = new Map(
  Object.entries(math).flatMap(([namespace, members]) =>
    Object.entries(members)
      .filter(([, member]) => typeof member === 'function')
      .map(([name, member]) => [`${namespace}.${name}`, member as Function] as const),
  ),
);

/** The naming rule: `centeredBox.toAabb` is `centered_box_to_aabb`. */
export function twinName(cpuName: string) {
  return cpuName.replace('.', '_').replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}
