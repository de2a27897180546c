// Any of the engine's shaders can be changed: in its store, by a plugin, or as it is compiled. So only the
// finished text can tell whether a vertex goes through the instance's matrix, the mesh's and the camera's alone.

import { pointsTo, writesTo } from '../gather/shader-text.js';

/** In either language, as `simplified` leaves them. */
const PLACING =
  'positionUpdated|offsetPosition|finalWorld|worldPos|vPosition|position|world[0-3]|vertexInputs|vertexOutputs';

const INSTANCING = ['finalWorld=mat4(world0,world1,world2,world3)', 'finalWorld=world*finalWorld'];

/** What the engine's own shaders write to those, as `simplified` leaves it. */
const STOCK_WRITES = new Set([
  ...INSTANCING,
  'positionUpdated=position',
  'worldPos=finalWorld*vec4(positionUpdated,1.0)',
  'worldPos=finalWorld*vec4(position,1.0)',
  'worldPos=vec4(finalWorld*vec4(positionUpdated,1.0))',
  'position=viewProjection*worldPos',
  'position=viewProjection*finalWorld*vec4(positionUpdated,1.0)',
  'position=viewProjection*finalWorld*vec4(position,1.0)',
  'vertexInputs=input',
  'position.y=position.y*yFactor_',
  'position.y*=yFactor_',
  // A glow layer.
  'vPosition=viewProjection*worldPos',
  'position=vPosition',
  // An outline, whose width is added to the bounds.
  'offsetPosition=positionUpdated+(normalUpdated*offset)',
  'worldPos=finalWorld*vec4(offsetPosition,1.0)',
  // A shadow, whose view allows for its biases.
  'worldPos=vec4(worldPos.xyz-vNormalW*normalBiasSM,worldPos.w)',
  'worldPos.xyz-=vNormalW*normalBiasSM',
  'position.z+=biasAndScaleSM.x*position.w*0.5',
  'position.z-=biasAndScaleSM.x*position.w*0.5',
  'position.z=0.0',
  // Temporal antialiasing, for which the frustum is widened.
  'position+=vec4(taaJitter*position.w,0.0,0.0)',
  'position.xy+=taa_jitter*position.w',
]);

function simplified(code: string): string {
  return code
    .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, '')
    .replace(/\b(vertexInputs|vertexOutputs|scene|mesh|uniforms|internals)\./g, '')
    .replace(/\b(var|let)\s+(\w+)\s*:\s*[\w<>]+/g, '$1 $2')
    .replace(/\b(vec[234]|mat4)(x4)?(f|<f32>)/g, '$1')
    .replaceAll('gl_Position', 'position')
    .replace(/\*\s*BIASFACTOR/g, '*0.5');
}

export function placesPlainly(vertexCode: string): boolean {
  const code = simplified(vertexCode);
  const writes = writesTo(PLACING, code);
  const isEachOnce = new Set(writes).size === writes.length;
  const isWhole = INSTANCING.every((write) => writes.includes(write));
  return (
    isEachOnce &&
    isWhole &&
    !pointsTo(PLACING, code) &&
    writes.every((write) => STOCK_WRITES.has(write))
  );
}
