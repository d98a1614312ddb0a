// A tour of the language. The device runs `compute`, and the simulator must agree in `compare`.
#define JOIN(a, b) a##b
#define TWICE(f, ...) (f(__VA_ARGS__) + f(__VA_ARGS__))
#if defined(UNDEFINED) || (1 << 4) != 16
#error not taken
#elif __OPENCL_VERSION__ >= 110 && !defined UNDEFINED
#define SEVEN 7
#endif

enum Colour { kRed = 3, kGreen, kBlue = kGreen * 2 };
constant int kTable[][2] = {{1, 2}, {3, 4}, 5, 6};
constant int kCount = sizeof kTable / sizeof kTable[0];

typedef struct {
  char tag;
  union {
    uint bits;
    float real;
  } value;
  short2 corners[2];
} Record;

Record Retag(Record record, char tag) {
  record.tag = tag;
  return record;
}

void Swap(int* a, int* b) {
  const int kept = *a;
  *a = *b;
  *b = kept;
}

int Integers(int i) {
  uchar wraps = 250 + i;
  const long wide = (long)i << 35;
  int JOIN(su, m) = wraps + (char)(i * 37) + -i / 3 + -i % 5 + (-i >> 1) + (int)(wide >> 33);
  sum += (i - 5u > 3) + (~i & 0x0f) + 010 + 'a' + TWICE(max, i, SEVEN) + kBlue;
  sum += clz((uint)i) + popcount(i) + rotate((uchar)i, (uchar)7) + mul_hi(i << 20, 1 << 20);
  return sum + abs(3 - i) + add_sat((char)(i * 9), (char)100) + clamp(i, 2, 9) + mad24(i, 3, 1);
}

int Control(int i) {
  int sum = 0;
  for (int k = 0, step = 1; k < 9; k += step) {
    if (k == i) continue;
    if (k > i + 3) break;
    switch (k % 4) {
      case 0:
        sum += 1;
      case 1:
        sum += 10;
        break;
      default:
        sum += k > 4 ? 100 : k > 2 ? 200 : 300;
    }
  }
  do sum++;
  while (sum % 3 != 0 && i-- > 0);
  if (i > 6 || (sum += 5) < 0) goto done;
  sum *= 2;
done:
  return sum;
}

int Vectors(int i) {
  int4 v = (int4)(i, (int2)(2, 3), 4);
  v.xy = v.yx;
  v.hi += v.even * 2;
  const float4 f = convert_float4(v) * 0.75f;
  const int4 chosen = select(v, -v, f > 2.5f) + (v > 3 ? v : (int4)1);
  const uchar4 bytes = as_uchar4(0x01020304 * i);
  return chosen.x + 3 * chosen.s2 + any(v > 20) + all(v > 0) + bytes.y + (int)dot(f, f) +
         convert_uchar_sat_rte(f.y * 31) + (int)cross(f, f.wzyx).z + (int)floor(sqrt(f.w + 1) * 9);
}

int Aggregates(int i) {
  Record record = {1, {0}, {(short2)(i, 2)}};
  record.value.real = i;
  const Record copy = Retag(record, 9);
  int row[kCount + 1] = {i, 8};
  int last = 5;
  Swap(&row[1], &last);
  constant int(*pairs)[2] = kTable;
  const int* end = &row[kCount + 1];
  return record.tag + copy.tag + (copy.value.bits >> 23) + copy.corners[0].x + copy.corners[1].y +
         row[1] + row[3] + last + pairs[i % kCount][1] + (end - row) + sizeof(Record) +
         vload2(0, row + 1).x;
}

int Result(int i) { return Integers(i) + 3 * Control(i) + 5 * Vectors(i) + 7 * Aggregates(i); }

kernel void compute(global int* out) { out[get_global_id(0)] = Result(get_global_id(0)); }

// In bounds only if every result is the expected one.
kernel void compare(global const int* expected, global int* out) {
  const int i = get_global_id(0);
  out[Result(i) == expected[i] ? i : -1] = -i;
}
