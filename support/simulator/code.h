// A kernel compiled for the simulator: scalar instructions on registers, with all calls inlined.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "support/job/scalar.h"
#include "support/job/signature.h"

namespace clgauge::drive::sim {

// Its text completes "the simulator does not know ...".
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Op : uint8_t {
  // result = f(a, b, c), with no other effect. See Evaluate.
  kMove,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kLess,
  kLessEqual,
  kEqual,
  kNotEqual,
  kSelect,   // a ? b : c
  kConvert,  // From the Scalar in `immediate`.
  kToBits,
  kFromBits,
  kFunction,  // Number `immediate` of the library.
  kAdvance,   // The pointer a, moved by b * immediate bytes.

  kLoad,            // From a + immediate.
  kStore,           // b to a + immediate.
  kCopy,            // `immediate` bytes from b to a.
  kCheckIndex,      // a must be below `immediate`; b points into the array.
  kCheckAlignment,  // The pointer a must be a multiple of `immediate`.
  kTexel,           // The address in image a of the coordinates in b, b + 1 and b + 2.
  kImageSize,       // Of image a, in dimension `immediate`.
  kQuery,           // The Query in `immediate`, for dimension a; if b, over all dimensions.
  kJump,
  kJumpIfZero,
  kJumpUnlessZero,  // To `immediate`, testing a.
  kLoopEntry,
  kLoopTrip,  // Counted for loop number `immediate`.
  kBarrier,
  kAcrossGroup,     // A barrier at which a is shared, as the Collective in `immediate` says.
  kAcrossSubGroup,  // The same, among the work-items of a sub-group that come here.
  kStop,
};

enum class Query : uint8_t {
  kGlobalId,
  kLocalId,
  kGroupId,
  kGlobalSize,
  kLocalSize,
  kGroupCount,
  kSubGroupSize,  // Of all but a group's last.
  kDimensions
};

struct Collective {
  enum Kind : uint8_t {
    kReduce,         // Over all, or over clusters of b.
    kInclusiveScan,  // Each of the three starts from c.
    kExclusiveScan,
    kPick,  // The value of number b.
  };

  Kind kind = kReduce;
  Op combine = Op::kAdd;
  uint16_t function = 0;  // If that is kFunction.
  uint32_t unused = 0;    // Fills `immediate`.
};

// Registers count up from 0. Constants count down from -1, which is always zero.
using Register = int32_t;
constexpr Register kZero = -1;

struct Instruction {
  Op op = Op::kStop;
  Scalar type = Scalar::kUlong;
  bool is_atomic = false;
  bool is_work = false;         // An access that may reach beyond the work-item's own variables.
  bool is_alternative = false;  // A move from one side of ?: whose other side came before.
  Register result = 0;
  Register a = kZero;
  Register b = kZero;
  Register c = kZero;
  int32_t line = 0;
  int64_t immediate = 0;
};

// One object in memory. Every pointer names its region, so no overrun can land in a neighbour.
struct Region {
  enum Kind { kNull, kParameter, kPrivate, kLocal, kStatic };

  Kind kind = kNull;
  std::string name;
  uint64_t size = 0;              // Unless it is a parameter.
  bool by_value = false;          // A parameter that is no buffer or image.
  ElementType element;            // Of a parameter: the value, or what it points to.
  Sizes lengths;                  // Of a local array, innermost first.
  std::vector<uint8_t> contents;  // Of a static region.
};

constexpr int kOffsetBits = 48;
constexpr Word kOffsetMask = (Word{1} << kOffsetBits) - 1;
constexpr Word kOffsetOrigin = Word{1} << (kOffsetBits - 1);
constexpr Word PointerTo(size_t region) { return Word{region} << kOffsetBits | kOffsetOrigin; }
constexpr size_t RegionOf(Word pointer) { return pointer >> kOffsetBits; }
constexpr int64_t OffsetOf(Word pointer) {
  return static_cast<int64_t>((pointer & kOffsetMask) - kOffsetOrigin);
}

struct Code {
  std::vector<Instruction> instructions;
  std::vector<Word> constants = {0};
  std::vector<Region> regions = {Region{}};  // Parameter i is region i + 1.
  size_t parameter_count = 0;
  size_t register_count = 1;
  size_t loop_count = 0;
  uint64_t sub_group_size = 0;  // The driver chooses it. 0: a row of the work-group.

  Word Constant(Register r) const { return constants[-1 - r]; }
};

}  // namespace clgauge::drive::sim
