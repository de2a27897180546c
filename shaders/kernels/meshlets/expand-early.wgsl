// The meshlets of `cull`.
// #include ../culler/no-depth.wgsl
// #include ./expand.wgsl
