// The data that transfers move, and the proof that all of it arrived.
//
// It repeats a random pattern with a long odd period. Each sample starts one page further into the
// pattern, where every byte is different. So whatever an earlier sample left in a destination, in a
// driver's staging area or in recycled memory is wrong for this one, and nothing needs poisoning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/measure/pass.h"
#include "support/system/units.h"

namespace clgauge {

class Payload {
 public:
  static constexpr uint64_t kPage = 4 * kKiB;
  static constexpr uint64_t kLargestShift = 60 * kPage;
  static constexpr uint64_t kMostBytes = 15 * kGiB;  // The kernels count words in 32 bits.

  Payload(Session& session, uint64_t bytes);

  // Moves on to the next sample's data.
  void Next() { shift_ = (shift_ + kPage) % (kLargestShift + kPage); }

  // On the host. A source with kLargestShift bytes to spare holds the data of every sample, so it
  // is filled once; any other is filled anew by Within.
  void FillSource(const HostBuffer& source) const;
  std::byte* Within(const HostBuffer& source) const;
  void Expect(const HostBuffer& destination) const;

  // On the device. Pace comes first, with any buffer of the payload's size.
  void Pace(const Buffer& buffer);
  void Fill(const Buffer& buffer);
  // These enqueue kernels, whose findings the next ExpectMatched collects.
  Events Touch(const cl::Buffer& buffer);
  Events Match(const cl::Buffer& buffer);
  Events Match(void* shared_memory);
  // Throws WrongOutput unless one Match found every byte right, and every Touch ran.
  void ExpectMatched();

  // Whether kernels read a CL_MEM_USE_HOST_PTR buffer where it lies, rather than a copy of it.
  bool IsReadInPlace(const HostBuffer& source);
  // Where a kernel finds the buffer.
  uint64_t AddressOnDevice(const Buffer& buffer) const;

 private:
  void FillHost(const HostBuffer& memory, uint64_t shift) const;
  Events Enqueue(cl::Kernel& kernel, Pass& pass);
  uint32_t Shortfall();

  Session& session_;
  uint64_t bytes_;
  uint64_t shift_ = 0;
  std::vector<uint8_t> pattern_;
  Buffer device_pattern_;
  Buffer tallies_;
  uint32_t tallied_ = 0;
  uint32_t touches_ = 0;
  cl::Kernel fill_;
  cl::Kernel match_;
  cl::Kernel touch_;
  Pass fill_pass_;
  Pass match_pass_;
  bool fill_paced_ = false;
};

}  // namespace clgauge
