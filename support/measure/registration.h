// Registering cases that the flags decide.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/measure/settings.h"

namespace clgauge {

// What BENCHMARK_REGISTER_F gives and Apply takes. Its namespace differs between releases.
using Benchmark = std::remove_pointer_t<decltype(std::declval<benchmark::Fixture&>().Arg(0))>;

// Calls `add_cases` once the flags are read; at once in a program that has none of ours. Returns
// true, to initialise a constant at namespace scope.
bool AfterFlags(std::function<void(const Settings&)> add_cases);

// For Apply: one argument for each usual size, or for each that --size gives.
template <uint64_t... kUsual>
void UsualSizes(Benchmark* cases) {
  AfterFlags([cases](const Settings& settings) {
    for (const uint64_t size : settings.Sizes({kUsual...})) cases->Arg(static_cast<int64_t>(size));
  });
}

// For cases that read `settings().size`, and whose names do not usually hold it: one for each of
// `values`, as the argument `name`. Under several sizes, each also gets a last argument, "size".
// A case without arguments needs no such call; RegisterLateCases gives it that one.
void ArgsAtEachSize(Benchmark* cases, const std::string& name, const std::vector<int64_t>& values);

// The size that applies to a case: the only one, or else the last that is a number in its name. A
// name may hold it rounded up to a `multiple`.
std::optional<uint64_t> SizeOfCase(const Settings& settings, const std::string& case_name,
                                   uint64_t multiple);

// For the program that reads the flags. That it is linked at all shows by `kProgramReadsFlags`.
extern const bool kProgramReadsFlags;
void RegisterLateCases(const Settings& settings);

}  // namespace clgauge
