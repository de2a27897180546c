import { badArgument } from '../core/arguments.js';

/** `mismatchOf` says why the mesh's shaders cannot draw a LOD, if they cannot. */
export function checkLodsMatch<Lod>(
  lods: readonly Lod[] | null | undefined,
  mismatchOf: (lod: Lod) => string | undefined,
): void {
  lods?.forEach((lod, index) => {
    const mismatch = mismatchOf(lod);
    if (mismatch)
      throw badArgument(
        `options.lods[${index}].mesh ${mismatch}; a LOD is drawn with the mesh's material`,
      );
  });
}
