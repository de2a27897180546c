// The plain form that scripts/wgsl-plugin.ts serves. shaders/reflected.d.ts has `?kernel`.

declare module '*.wgsl' {
  const module: import('./wgsl-module.js').WgslModule;
  export default module;
}
