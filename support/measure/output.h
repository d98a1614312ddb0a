// A device buffer that a workload writes, and the proof that every sample wrote all of it.
//
// After each sample one kernel, the sweep, takes a digest of the buffer and poisons it again. Every
// sample's digest must be the same, and one sample is also compared with the host's reference. The
// sweep counts the words that it visits, so losing the sweep is caught too.
//
// Two poisons take turns. A verifier may overlook poison, as `abs(got - want) > tolerance` does a
// NaN, and searching for it would accuse a right output that holds the same bits by chance. But a
// byte that is left unwritten, or computed from poison, changes from one sample to the next, so the
// digests differ. A right output does not depend on the poison at all.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "support/measure/pass.h"
#include "support/measure/verifier.h"

namespace clgauge {

// A NaN as a float and as a double.
inline constexpr uint32_t kPoison = 0x7FF7A5C3;
// Differs from it in every byte. As a half, a float and a double it is huge but no NaN, since
// arithmetic may turn every NaN into the same one.
inline constexpr uint32_t kSecondPoison = 0x7B5A7A3C;

class Output {
 public:
  // `buffer` is whole 32-bit words. Before each sample they all hold `fill`: 0 suits a counter.
  // Only kPoison takes turns with kSecondPoison; any other fill is a value that kernels may read.
  // Without a verifier the buffer is scratch space, which is only poisoned.
  Output(Session& session, Buffer buffer, Verifier verifier, uint32_t fill = kPoison);

  const Buffer& buffer() const { return buffer_; }
  bool has_verifier() const { return static_cast<bool>(verifier_.verify); }
  // Fills the buffer, whatever it holds.
  void Poison() { Sweep(); }
  // Throws WrongOutput unless the buffer is right; then fills it, with the other poison.
  void Inspect(Check check);
  // Throws WrongOutput unless `contents` are as right as those of the inspected samples.
  void InspectCopy(std::span<const std::byte> contents) const;
  // Before Inspect: whether this is the first launch, and it left something that looks like poison
  // and that the verifier may overlook. Only a second launch can tell what it is.
  bool NeedsSecondLaunch() const;

 private:
  struct Tally {
    uint32_t digest = 0;
    uint32_t words = 0;
  };

  Tally ReadTallies() const;
  uint32_t Sweep();
  uint32_t VerifyOnHost(const Verifier& verifier) const;
  void SwitchPoison();

  Session& session_;
  Buffer buffer_;
  Verifier verifier_;
  uint32_t fill_;
  Buffer tallies_;
  cl::Kernel sweep_kernel_;
  Pass sweep_;
  Tally so_far_;
  std::optional<uint32_t> digest_;
  bool verified_ = false;
};

using OutputPtr = std::shared_ptr<Output>;

OutputPtr MakeOutput(Session& session, uint64_t bytes, Verifier verifier, uint32_t fill = kPoison);
// For what one pass leaves for the next: were it not poisoned, a lost pass would go unnoticed.
OutputPtr MakeScratch(Session& session, uint64_t bytes);

}  // namespace clgauge
