// NumPy's .npy files, as numpy.save writes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/job/signature.h"

namespace clgauge::drive {

// Where a file of a parameter's data holds it.
struct DataFile {
  std::string path;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  Sizes shape;  // Empty for raw bytes.
};

// A file is raw bytes unless it has NumPy's name or signature. Throws a UsageError that names the
// cause if it is unreadable, empty or cut, in Fortran order, or of another type than the parameter.
DataFile InspectDataFile(const std::string& path, const Parameter& parameter);

// Its first `limit` bytes. Throws UsageError.
std::vector<uint8_t> ReadDataFile(const DataFile& file, uint64_t limit);

// What goes before `bytes` of the parameter's data. An image needs its `sides`.
std::string NpyHeader(const Parameter& parameter, uint64_t bytes, const Sizes& sides);

}  // namespace clgauge::drive
