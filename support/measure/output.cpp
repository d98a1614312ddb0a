#include "support/measure/output.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <future>
#include <numeric>
#include <utility>

#include "support/measure/kernel_workload.h"
#include "support/opencl/host_visible.h"
#include "support/system/memory.h"
#include "support/system/parallel.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

constexpr uint64_t kWordsInSweepGroup = 16384;
// An output is read back in kReadBackParts parts, unless a part's size would then be outside the
// two limits below. Verifying a part starts a thread on each processor, which takes as long as an
// H100 needs to send 16 MiB.
constexpr uint64_t kReadBackParts = 32;
constexpr uint64_t kSmallestReadBack = 16 * kMiB;
constexpr uint64_t kLargestReadBack = 64 * kMiB;
constexpr double kTolerableSweepSeconds = 5;  // A sweep this short is allowed whatever the budget.
// The fill's index among the arguments of `sweep` in kernels/harness.cl.
constexpr cl_uint kSweepFillArgument = 4;

// The same digest as `sweep` in kernels/harness.cl computes. The parameter is not a std::span
// because clang 19 fails to emit templates that only a target_clones function uses.
#if defined(__x86_64__) && defined(__GLIBC__)
__attribute__((target_clones("avx2", "default")))
#endif
uint32_t
DigestOfWords(const uint32_t* words, size_t count, uint64_t offset) {
  uint32_t digest = 0;
  auto position = static_cast<uint32_t>(offset / sizeof(uint32_t)) * 0x9E3779B9U;
  for (size_t i = 0; i < count; ++i) {
    uint32_t mixed = words[i] + position;
    mixed = (mixed ^ (mixed >> 15)) * 0x85EBCA6BU;
    digest += mixed ^ (mixed >> 13);
    position += 0x9E3779B9U;
  }
  return digest;
}

uint32_t Digest(std::span<const std::byte> part, uint64_t offset) {
  const std::span words = ElementsOf<uint32_t>(part);
  return DigestOfWords(words.data(), words.size(), offset);
}

uint64_t WordGranule(const Verifier& verifier) {
  return std::lcm(verifier.granule, sizeof(uint32_t));
}

// Verifies `part` on up to `threads` threads, and returns its digest.
uint32_t Judge(const Verifier& verifier, uint64_t offset, std::span<const std::byte> part,
               size_t threads) {
  const uint64_t slice = RoundUp(DivideUp(part.size(), threads), WordGranule(verifier));
  std::atomic<uint32_t> digest = 0;
  ForEachIndex(DivideUp(part.size(), slice), threads, [&](size_t i) {
    const std::span mine = part.subspan(i * slice, std::min(slice, part.size() - i * slice));
    verifier.verify(offset + i * slice, mine);
    digest += Digest(mine, offset + i * slice);
  });
  return digest;
}

// An H100 fills pinned memory five times as fast as pageable memory. Pinning takes longer than the
// read itself, so the memory is kept for the next case. Like the checks' other memory, it is not
// counted against the memory limit, and so cannot make that case skip.
struct PinnedReadBack {
  std::shared_ptr<std::byte> pages;
  uint64_t bytes = 0;
};

std::shared_ptr<std::byte> ReadBackMemory(Session& session, uint64_t bytes) {
  auto& pinned = session.reuse_cache().Of<PinnedReadBack>();
  if (pinned.bytes >= bytes) return pinned.pages;
  bytes = RoundUp(bytes, kMiB);  // Parts differ a little with the verifier's granule.
  const bool is_worth_pinning = bytes >= kSmallestReadBack &&
                                !session.device().shares_host_memory &&
                                session.memory().Fits({.host = bytes, .largest_buffer = bytes});
  if (!is_worth_pinning) return AllocatePages(bytes);
  pinned = {AllocatePinned(session, bytes).pages, bytes};
  return pinned.pages;
}

// Whether `word` has either 16-bit half of kPoison, or is a NaN that may have been computed from
// it.
bool LooksLikePoison(uint32_t word) {
  const uint32_t difference = word ^ kPoison;
  return (difference & 0xFFFF) == 0 || (difference >> 16) == 0 ||
         std::isnan(std::bit_cast<float>(word));
}

Pass SweepPass(Session& session, const cl::Kernel& kernel, const Buffer& buffer, uint32_t fill,
               const Buffer& tallies) {
  if (buffer.bytes % sizeof(uint32_t) != 0)
    throw std::logic_error("an output's size must be a multiple of 4 bytes");
  const size_t group_size = session.GroupSize(kernel, session.device().IsCpu() ? 1 : 256);
  const cl_uint words = KernelCount(buffer.bytes / sizeof(uint32_t));
  return Pass(kernel, DivideUp(words, kWordsInSweepGroup), group_size, buffer, words,
              KernelCount(kWordsInSweepGroup / group_size), fill, tallies);
}

}  // namespace

Output::Output(Session& session, Buffer buffer, Verifier verifier, uint32_t fill)
    : session_(session),
      buffer_(std::move(buffer)),
      verifier_(std::move(verifier)),
      fill_(fill),
      tallies_(Upload(session, std::vector<Tally>(kTallies))),
      sweep_kernel_(session.harness(), "sweep"),
      sweep_(SweepPass(session, sweep_kernel_, buffer_, fill, tallies_)) {
  if (session.CanOnlyBuild()) return;
  const double seconds = sweep_.Pace(session);
  if (seconds > kTolerableSweepSeconds) RequireTime(session, seconds);
  so_far_ = ReadTallies();
}

Output::Tally Output::ReadTallies() const {
  std::array<Tally, kTallies> tallies{};
  session_.queue().enqueueReadBuffer(tallies_.handle, CL_TRUE, 0, sizeof tallies, tallies.data());
  Tally total;
  for (const Tally& tally : tallies) {
    total.digest += tally.digest;
    total.words += tally.words;
  }
  return total;
}

uint32_t Output::Sweep() {
  Events events;
  sweep_.Enqueue(session_.queue(), events);
  Await(events);
  const Tally before = std::exchange(so_far_, ReadTallies());
  const uint32_t visited = so_far_.words - before.words;
  if (visited != buffer_.bytes / sizeof(uint32_t)) {
    throw WrongOutput(fmt::format("a launch or a copy was lost: the check saw {} of {} words",
                                  visited, buffer_.bytes / sizeof(uint32_t)));
  }
  return so_far_.digest - before.digest;
}

uint32_t Output::VerifyOnHost(const Verifier& verifier) const {
  const uint64_t wanted =
      std::clamp(buffer_.bytes / kReadBackParts, kSmallestReadBack, kLargestReadBack);
  const uint64_t step = std::min(buffer_.bytes, RoundUp(wanted, WordGranule(verifier)));
  const std::shared_ptr<std::byte> memory = ReadBackMemory(session_, 2 * step);
  const auto read = [&](uint64_t offset) {
    const std::span part(memory.get() + offset % (2 * step),
                         std::min(step, buffer_.bytes - offset));
    session_.queue().enqueueReadBuffer(buffer_.handle, CL_TRUE, offset, part.size(), part.data());
    return part;
  };
  uint32_t digest = 0;
  std::span<const std::byte> part = read(0);
  for (uint64_t offset = 0; offset < buffer_.bytes; offset += step) {
    // Verify each part while the next one is being read back.
    const bool is_last = offset + step >= buffer_.bytes;
    const size_t threads = verifier.is_thread_safe && offset > 0 ? UsableProcessors() : 1;
    std::future judged = std::async(is_last ? std::launch::deferred : std::launch::async, Judge,
                                    std::cref(verifier), offset, part, threads);
    if (!is_last) part = read(offset + step);
    digest += judged.get();
    session_.Progress();
  }
  return digest;
}

void Output::SwitchPoison() {
  if (fill_ != kPoison && fill_ != kSecondPoison) return;
  fill_ = fill_ == kPoison ? kSecondPoison : kPoison;
  sweep_kernel_.setArg(kSweepFillArgument, fill_);
}

void Output::Inspect(Check check) {
  SwitchPoison();
  if (!verifier_.verify) return Poison();
  std::optional<uint32_t> on_host;
  if (verifier_.samples_may_differ || check == Check::kFull ||
      (check == Check::kTrial && !verified_)) {
    on_host = VerifyOnHost(verifier_);
  }
  const uint32_t digest = Sweep();
  if (on_host && digest != *on_host) {
    throw WrongOutput("the device and the host disagree on what the output holds");
  }
  if (!verifier_.samples_may_differ && digest != digest_.value_or(digest)) {
    throw WrongOutput(
        "the output differs between launches of the same work: a launch left poison where it "
        "should have written, or its result varies");
  }
  digest_ = digest;
  verified_ = verified_ || on_host;
}

void Output::InspectCopy(std::span<const std::byte> contents) const {
  if (verifier_.samples_may_differ) return verifier_.verify(0, contents);
  std::atomic<uint32_t> digest = 0;
  ForEachPart(contents.size(), kBytesForThread, [&](size_t first, size_t length) {
    digest += Digest(contents.subspan(first, length), first);
  });
  if (digest.load() != digest_) {
    throw WrongOutput("the output differs after uploading the inputs again and reading it back");
  }
}

bool Output::NeedsSecondLaunch() const {
  if (digest_ || !verifier_.verify || verifier_.is_exact) return false;
  bool found = false;
  VerifyOnHost({[&](uint64_t /*offset*/, std::span<const std::byte> part) {
    found = found || std::ranges::any_of(ElementsOf<uint32_t>(part), LooksLikePoison);
  }});
  return found;
}

OutputPtr MakeOutput(Session& session, uint64_t bytes, Verifier verifier, uint32_t fill) {
  return std::make_shared<Output>(session, Allocate(session, bytes), std::move(verifier), fill);
}

OutputPtr MakeScratch(Session& session, uint64_t bytes) { return MakeOutput(session, bytes, {}); }

}  // namespace clgauge
