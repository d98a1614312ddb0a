// Each kernel's comment gives its outcome by cldrive's rules, and then with --auto.

// expect: PASS PASS
kernel void two_ints(global int* a, global int* b) {
  const size_t i = get_global_id(0);
  b[i] += a[i] * 2;
}

// expect: PASS PASS
kernel void saxpy(global const float* x, global float* y, float a, int n) {
  const int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}

// expect: PASS PASS
kernel void vectors(global float3* p, global const uchar16* bytes, short2 shift) {
  const size_t i = get_global_id(0);
  p[i].zy += convert_float2(bytes[i].s0f) + convert_float2(shift);
}

// expect: PASS PASS
kernel void writes_nan(global const float* x, global float* y) {
  y[get_global_id(0)] = sqrt(-1 - x[get_global_id(0)]);
}

// expect: NO_ARGUMENTS NO_ARGUMENTS
kernel void no_arguments() {}

// expect: NO_MUTABLE_ARGUMENTS NO_MUTABLE_ARGUMENTS
kernel void only_scalars(int n, local float* scratch) { scratch[0] = n; }

// expect: UNSUPPORTED_ARGUMENTS UNSUPPORTED_ARGUMENTS
kernel void image_array(read_only image2d_array_t layers, global float4* out) {
  out[get_global_id(0)] = read_imagef(layers, (int4)0);
}

// expect: NO_OUTPUT NO_OUTPUT
kernel void writes_nothing(global int* a) {}

// expect: INPUT_INSENSITIVE PASS
kernel void overwrites_all(global int* a) { a[get_global_id(0)] = get_global_id(0); }

// With n as large as the launch, the test is never true.
// expect: NO_OUTPUT PASS
kernel void switched_off(global float* a, int n, int step) {
  const int i = get_global_id(0);
  if (i < n - 1 - step) a[n * (i + step + 1) + step] /= 1 + a[n * step + step];
}

// expect: PASS PASS
kernel __attribute__((reqd_work_group_size(32, 1, 1))) void required_size(global int* a) {
  a[get_global_id(0)] += get_local_size(0);
}
