// Giving one kernel another's inputs, by the names of their parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/job/launch.h"

namespace clgauge::drive {

// What a kernel may do with a buffer or an image.
struct BufferUse {
  bool is_read = false;
  bool steers = false;   // Its values can decide an address or a loop.
  bool divides = false;  // They can become an integer divisor.
  // The data index it, and no flag gives its length: the plan has only what they happened to reach.
  bool has_guessed_length = false;
};

// As much of a parameter as decides whether another can take its data.
struct ParameterShape {
  std::string name;
  std::string type_name;
  Parameter::Kind kind = Parameter::kUnsupported;
  uint64_t element_size = 0;
  std::optional<Scalar> scalar;  // Unset for a struct.
  bool is_writable = false;
  std::optional<BufferUse> use;  // Known only for a reference that can be simulated.
};

std::vector<ParameterShape> ShapesOf(const Signature& signature);

struct Reference {
  std::string kernel;
  std::vector<ParameterShape> parameters;
  LaunchSpec launch;
  // False for a configuration that only sets the problem for the others. They then keep their own
  // outputs, which may be one for each work-group.
  bool is_compared = true;
};

// `given`, with the reference's values, lengths and fills. A buffer may hold vectors where the
// reference's holds their scalar. Throws UsageError if the parameters do not match.
LaunchSpec WithInputsOf(const Reference& reference, const Signature& signature, LaunchSpec given);

// The buffers whose length the reference's plan guessed.
std::vector<std::string> GuessedLengths(const Reference& reference);

}  // namespace clgauge::drive
