// The meshlets of `cull`.
// #include ../no-depth.wgsl
// #include ./expand.wgsl
