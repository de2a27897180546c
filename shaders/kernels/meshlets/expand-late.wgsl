// The meshlets of `cullLate`.
// #include ../culler/depth-test.wgsl
// #include ./expand.wgsl
