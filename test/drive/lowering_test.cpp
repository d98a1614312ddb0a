// From source to the simulator's code, without a device.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "test/drive/simulated.h"

namespace clgauge::drive {
namespace {

using testing::HasSubstr;

// For work-item `i`, each line of `claims` must hold. One that does not is an overrun.
void ExpectAll(const std::string& claims, const std::string& helpers = "",
               const LaunchSpec& launch = {{16}, {16}}) {
  Simulated kernel(claims + "a[i] = 1;",
                   "#define HOLDS(...) if (!(__VA_ARGS__)) a[-1] = 0\n" + helpers + "\n#line 1\n");
  kernel.model().code->sub_group_size = 8;
  const sim::Trace trace = kernel.Trace(launch);
  EXPECT_EQ(trace.overrun, "") << "The claims start in line 3";
  EXPECT_TRUE(trace.faults.empty() && !trace.diverged && !trace.too_long);
  EXPECT_EQ(trace.items_storing, CountOf(launch.global));
}

TEST(Lowering, AFalseClaimIsSeen) {
  EXPECT_THAT(Simulated("if (!(i < 9)) a[-1] = 0;").Trace().overrun, HasSubstr("element -1"));
}

TEST(Lowering, VariablesKeepTheirValues) {
  ExpectAll(R"(
      int k = i, old = k++; HOLDS(old == i && k == i + 1);
      int t[2] = {0}; k = 0; t[k++] = 5; HOLDS(t[0] == 5 && t[1] == 0);
      k = i; HOLDS((i > 3 ? k-- : 0) == (i > 3 ? i : 0));
      k = i; HOLDS(Same(k++) == i);
      int4 v = (int4)(i, 1, 2, 3); v = v.wzyx; v.xy = v.yx; HOLDS(all(v == (int4)(2, 3, 1, i)));
      v[i % 4] = 77; HOLDS(v[i % 4] == 77 && v.x + v.y + v.z + v.w < 77 + 21);
      int first, sum = 0, previous = 0;
      for (int j = 0; j < 4; ++j) { int square = j * j + i; if (j == 0) first = square;
        sum += first + previous; previous = square; }
      HOLDS(sum == 7 * i + 5);
      float3 p = (float3)(1, i, 3); p.y += 1; float3 q[2] = {p, p.zyx}; HOLDS(q[1].y == i + 1);
      Pair pair = {1, 2}; HOLDS(Changed(pair) == 7 && pair.x == 1);
  )",
            "typedef struct { int x, y; } Pair; inline int Same(int x) { return x; }"
            "int Changed(Pair p) { p.x = 5; return p.x + p.y; }");
}

TEST(Lowering, IntegersHaveTheirSigns) {
  ExpectAll(R"(
      uint big = 0xfffffff0u + i; uchar byte = 200 + i; char small = byte; long minus = -i - 1;
      HOLDS(big > 5u && (int)big < 0 && big / 16 == 0x0fffffff && big % 16 == i && big / 1 == big);
      HOLDS(big >> 28 == 15 && (int)big >> 28 == -1 && big >> (i - i) == big);
      HOLDS((ulong)big == 0xfffffff0ul + i && (float)big > 4e9f && (uint)(3e9f + i) > 0x7fffffff);
      HOLDS(byte == 200 + i && small == i - 56 && (ulong)minus > 5 && (double)(ulong)minus > 1e19);
      bool odd = i % 2; HOLDS(odd + odd == 2 * (i % 2) && (i + 1ULL) * 3 == 3 * i + 3);
      HOLDS(as_ulong((uint2)(big, 1)) == 0x1fffffff0ul + i && as_char4(big).w == -1);
      HOLDS(mad_sat(0x40000000, 3, INT_MIN + i) == 0x40000000 + i && mad_sat(big, 2u, 0u) == UINT_MAX);
      HOLDS(mad_sat(LONG_MAX, minus - 1, 5L) == LONG_MIN && mad_sat(minus, 3L, 1L) == -3 * i - 2);
      HOLDS(__builtin_clz(i | 16) == 27 && __builtin_bswap32(i) == i << 24);
      HOLDS(__builtin_isnan(0.0f / (i - i)) && __builtin_isinf(1.0f / (i - i)));
  )");
}

TEST(Lowering, ControlAndMemory) {
  ExpectAll(R"(
      int trips = 0; goto inside;
      while (trips < 10) { trips += 2; inside: ++trips; } HOLDS(trips == 10);
      switch (i * 100) { case 0 ... 450: trips = 1; break; default: trips = 2; }
      HOLDS(trips == (i < 5 ? 1 : 2));
      HOLDS(kRows[i % 2][1] == "bd"[i % 2] && kWeights[i % 3].w == i % 3 + 0.5f);
      int own = 0; int* anywhere = i % 2 ? (int*)&own : (int*)a;
      HOLDS((to_global(anywhere) == 0) == i % 2 && (to_private(anywhere) != 0) == i % 2);
      int (^twice)(int) = ^(int x) { return 2 * x + i; }; HOLDS(twice(4) == 8 + i);
      HOLDS(counter++ == 40 + i && (global int*)((size_t)a + 8) - a == 2);
      local Packed packed[16]; packed[i].value = -i; HOLDS(packed[i].value == -i);
      char text[8]; __builtin_memset(text, i, 1 + i % 8); HOLDS(text[i % 8] == i);
      local int cell; cell = 3; HOLDS(!__sync_bool_compare_and_swap(&cell, 4, 5));
      HOLDS(__sync_fetch_and_add(&cell, 2) == 3 && cell == 5);
  )",
            R"(
      constant char* constant kRows[] = {"ab", "cd"};
      constant struct { char tag; float w; } kWeights[] = {{0, 0.5f}, {1, 1.5f}, {2, 2.5f}};
      typedef struct __attribute__((packed)) { char tag; long value; } Packed;
      global int counter = 40;)");
}

// PoCL 3 has none of these, so builtins_test.cpp meets them only on other runtimes.
TEST(Lowering, GroupsAndSubGroups) {
  ExpectAll(R"(
      i = get_global_linear_id(); int l = get_local_linear_id(), s = l % 8, size = l < 16 ? 8 : 4;
      HOLDS(l == get_local_id(1) * 10 + get_local_id(0) && i == get_global_id(1) * 20 + get_global_id(0));
      HOLDS(work_group_reduce_add(l) == 190 && work_group_scan_exclusive_add(2) == 2 * l);
      HOLDS(work_group_reduce_max(l - 1u) == UINT_MAX && work_group_reduce_min(l - 1.5f) == -1.5f);
      HOLDS(work_group_scan_exclusive_min(l) == (l ? 0 : INT_MAX) && work_group_broadcast(l, 3, 1) == 13);
      HOLDS(work_group_any(l == 7) && !work_group_all(l) && work_group_all(l + 2));
      HOLDS(get_sub_group_id() == l / 8 && get_sub_group_local_id() == s && get_num_sub_groups() == 3);
      HOLDS(get_sub_group_size() == size && get_max_sub_group_size() == 8);
      HOLDS(sub_group_scan_inclusive_add(1) == s + 1 && sub_group_broadcast(l, 2) == l - s + 2);
      HOLDS(sub_group_shuffle_xor(l, 1) == (l ^ 1) && sub_group_ballot(s % 2).x == (l < 16 ? 0xaa : 0xa));
      HOLDS(sub_group_clustered_reduce_add(1, 4) == 4 && sub_group_elect() == !s);
      if (l / 8 == 1) HOLDS(sub_group_reduce_add(l) == 92);
      if (s % 2) HOLDS(sub_group_non_uniform_reduce_add(1) == size / 2);
      local int row[20]; row[l] = l; sub_group_barrier(CLK_LOCAL_MEM_FENCE);
      HOLDS(row[l ^ 1] == (l ^ 1));
  )",
            "", {{20, 2}, {10, 2}, {ParseArgSpec("a=len:40")}});
  EXPECT_TRUE(Simulated("if (i % 2) a[i] = work_group_reduce_add(1);").Trace().diverged);
}

TEST(Lowering, AccessesOnlyTheLanesThatAreNamed) {
  const sim::Trace trace =
      Simulated(
          "local int4 v[32]; int l = get_local_id(0);"
          "if (l < 32) v[l].y = 1; else if (l < 64) v[l - 32].xz = 2; else return;"
          "a[i] = l < 32 ? v[l].y : v[l - 32].z;")
          .Trace();
  EXPECT_EQ(trace.uninitialized_reads + trace.races, 0);
  EXPECT_EQ(trace.accesses, 8 * (32 * 3 + 32 * 4));
}

TEST(Lowering, KeepsWhatTheUsageAnalysisReads) {
  const auto role = [](const std::string& body) {
    return Simulated(body).model().usage.parameters[1].scalars[0].role;
  };
  EXPECT_EQ(role("if (__builtin_expect(i >= n, 0)) return; a[i] = 1;"), sim::Role::kExtent);
  EXPECT_EQ(role("a[mad24(i, n, 1)] = 1;"), sim::Role::kStride);
  EXPECT_EQ(role("for (uint k = 0; k < n; ++k) a[i] += 1;"), sim::Role::kCount);
  const sim::Trace trace =
      Simulated(
          "do { Put(a + i, 0); } while (0); for (;;) if (++n % 4 == 0) break;",
          "void Put(global int* p, int twice) { *p = 1; if (twice && *p) for (;;) p[1] = 2; }")
          .Trace();
  EXPECT_EQ(trace.coverage, 1);
  EXPECT_EQ(trace.loops_repeated, 1);
}

TEST(Lowering, DescribesParameters) {
  const KernelModel model = ModelOf(CompileForTest({{"k.cl", R"(
      typedef enum { kA } Kind;
      typedef struct { uchar tag; struct { float3 at; } inner; union { short s[2]; float f; }; Kind kind; } S;
      kernel void k(global const S* s) {})"}}),
                                    "k");
  std::string fields;
  for (const Field& field : model.signature.parameters[0].element.fields) {
    fields += fmt::format("{} {}@{};", NameOf(field.scalar), field.name, field.offset);
  }
  EXPECT_EQ(fields,
            "uchar tag@0;float inner.at@16;float inner.at@20;float inner.at@24;short s@32;short "
            "s@34;uint kind@36;");
}

TEST(Lowering, LosesOnlyTheKernelThatItCannotFollow) {
  std::string source = R"(kernel void plain(global int* a) { a[0] = 1; }
      kernel void with_assembly(global int* a) { __asm__("mov.u32 %0, 1;" : "=r"(a[0])); }
      int F(int x) { return x ? F(x - 1) : 0; } kernel void recursive(global int* a) { a[0] = F(a[0]); }
      void f0(global int* a) { a[0] += a[1] * a[2] + a[3] * a[4] + a[5] * a[6]; })";
  for (int i = 1; i < 40; ++i)
    source += fmt::format("void f{0}(global int* a) {{ f{1}(a); f{1}(a); }}", i, i - 1);
  const Compilation compilation =
      CompileForTest({{"k.cl", source + "kernel void huge(global int* a) { f39(a); }"}});
  const auto obstacle = [&](const std::string& kernel) -> std::string {
    try {
      return ModelOf(compilation, kernel).obstacle;
    } catch (const sim::Unsupported& error) {
      return error.what();
    }
  };
  EXPECT_EQ(obstacle("with_assembly"), "assembly in line 2");
  EXPECT_EQ(obstacle("recursive"), "recursion in line 3");
  EXPECT_EQ(obstacle("huge"), "a kernel of this length");
  EXPECT_TRUE(ModelOf(compilation, "plain").code);
}

}  // namespace
}  // namespace clgauge::drive
