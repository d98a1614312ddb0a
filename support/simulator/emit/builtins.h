// OpenCL C's built-in functions, as the simulator's instructions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/simulator/emit/builder.h"

namespace clgauge::drive::sim {

struct Call {
  std::string_view name;
  NumericType first;       // Of the first parameter, or of what it points to: it tells the sign.
  std::string_view image;  // "ocl_image2d_ro", if that is the first parameter.
  bool first_is_local = false;  // It points to local memory.
  std::vector<Value> arguments;
  NumericType result;  // As it is held.

  const Value& operator[](size_t i) const { return arguments.at(i); }
};

// With `name`, `first` and `image` read from a function's symbol, mangled or not.
Call ParseSymbol(std::string_view symbol);

// Throws Unsupported for a function that it does not know.
Lanes CallBuiltin(Builder& builder, const Call& call);

// One for each family. Each gives nothing for the names of the others.
using MaybeLanes = std::optional<Lanes>;
MaybeLanes CallWorkItemFunction(Builder& builder, const Call& call);
MaybeLanes CallGroupFunction(Builder& builder, const Call& call);
MaybeLanes CallMemoryFunction(Builder& builder, const Call& call);
MaybeLanes CallAtomicFunction(Builder& builder, const Call& call);
MaybeLanes CallImageFunction(Builder& builder, const Call& call);
MaybeLanes CallConversion(Builder& builder, const Call& call);
MaybeLanes CallVectorFunction(Builder& builder, const Call& call);
MaybeLanes CallLaneFunction(Builder& builder, Call call);

// To a float or a half, in the rounding mode with which `name` ends, if any.
Register RoundReal(Builder& builder, Register value, Scalar from, Scalar to, std::string_view name);

inline bool TakePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <typename Function>
Lanes EachLane(size_t count, const Function& function) {
  Lanes lanes;
  for (size_t i = 0; i < count; ++i) lanes.push_back(function(i));
  return lanes;
}

}  // namespace clgauge::drive::sim
