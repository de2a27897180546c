// The two import forms that scripts/wgsl-plugin.ts serves.

declare module '*.wgsl' {
  const module: import('./wgsl-module.js').WgslModule;
  export default module;
}

declare module '*.wgsl?kernel' {
  const kernel: import('./wgsl-module.js').KernelSource;
  export default kernel;
}
