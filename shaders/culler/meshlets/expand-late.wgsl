// The meshlets of `cullLate`.
// #include ../depth-test.wgsl
// #include ./expand.wgsl
