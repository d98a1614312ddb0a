// Each kernel's comment gives its outcome by cldrive's rules, and then with --auto.
#include "include/particle.h"

typedef float real;
typedef uint2 pair;

typedef struct {
  int count;
  real weights[508];
  long stride;
} Filter;

struct Node {
  int first_edge;
  int edge_count;
};

// expect: PASS PASS
kernel void typedefs(global real* x, global const pair* p, real scale) {
  const size_t i = get_global_id(0);
  x[i] = x[i] * scale + p[i].y;
}

// expect: PASS PASS
kernel void struct_pointer(global Particle* particles, float dt) {
  Particle p = particles[get_global_id(0)];
  p.position += dt * p.velocity / p.mass;
  particles[get_global_id(0)] = p;
}

// expect: OUT_OF_BOUNDS PASS
kernel void struct_value(Filter filter, global const real* in, global real* out) {
  const size_t i = get_global_id(0);
  real sum = 0;
  for (int k = 0; k < filter.count; ++k) sum += filter.weights[k] * in[i * filter.stride + k];
  out[i] = sum;
}

// expect: OUT_OF_BOUNDS PASS
kernel void struct_indices(global const struct Node* nodes, global const int* edges,
                           global const char* visited, global int* fresh) {
  const size_t i = get_global_id(0);
  int count = 0;
  for (int e = 0; e < nodes[i].edge_count; ++e) count += !visited[edges[nodes[i].first_edge + e]];
  fresh[i] = count;
}

// expect: PASS PASS
kernel void constant_pointer(constant float* taps, global float* x) {
  x[get_global_id(0)] *= taps[0] + taps[7];
}

// expect: PASS PASS
kernel void void_pointer(global void* bytes) { ((global uchar*)bytes)[get_global_id(0)] += 3; }

// expect: PASS PASS
kernel void stored_halves(global const half* in, global float* out) {
  out[get_global_id(0)] += vload_half(get_global_id(0), in);
}

// expect: PASS PASS
kernel void image_sampler(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(in, sampler, at - 1) + read_imagef(in, sampler, at + 1));
}

constant sampler_t kNearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

// expect: PASS PASS
kernel void integer_volume(read_only image3d_t volume, global uint* sums) {
  const size_t i = get_global_id(0);
  sums[i] += read_imageui(volume, kNearest, (int4)(i, 1, 2, 0)).x;
}
