// Each kernel's comment gives its outcome by cldrive's rules, and then with --auto.

// expect: CRASH CRASH
kernel void null_pointer(global int* a) {
  a[get_global_id(0)] = *(volatile global int*)(size_t)(a[0] & 8);
}

// expect: TIMEOUT TIMEOUT
kernel void endless(volatile global uint* a) {
  while ((a[get_global_id(0)] | 1) != 0) a[get_global_id(0)] += 2;
}

// expect: PASS PASS
kernel void survivor(global int* a) { a[get_global_id(0)] += 1; }
