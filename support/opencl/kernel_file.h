#pragma once

#include <string_view>

namespace clgauge {

// A .cl file embedded at build time.
struct KernelFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace clgauge
