// #include ./mat4-algebra.wgsl
// #include ./mat4-camera.wgsl
