// Copies between the host and the device, each timed until the data is usable on the other side.
#include <cstring>
#include <optional>

#include "bench/shared/payload.h"
#include "support/measure/catalogue.h"
#include "support/measure/host_timed.h"
#include "support/opencl/host_visible.h"

namespace clgauge {
namespace {

// Beyond this, what a first sample adds is small beside the sample.
constexpr uint64_t kLargestWarmedTransfer = 256 * kMiB;

class Transfer : public DeviceFixture {
 public:
  struct Mode {
    const char* name;
    Workload (Transfer::*prepare)();
    // How many buffers of the case's size it holds.
    uint64_t on_host = 1;
    uint64_t on_device = 1;
    uint64_t staged = 0;  // In host memory, by the driver of a device with memory of its own.
  };

  Transfer(Session& session, const Mode& mode, uint64_t bytes)
      : DeviceFixture(session), mode_(mode), bytes_(bytes) {}
  // After a failure, commands may still be using the host's memory.
  ~Transfer() override {
    clFinish(session().queue()());
    if (second_queue_() != nullptr) clFinish(second_queue_());
  }

  Workload Prepare(const Trial& /*trial*/) override {
    if (mode_.prepare == &Transfer::Svm) RequireSvm(device());
    const uint64_t staged = device().shares_host_memory ? 0 : mode_.staged * bytes_;
    session().memory().Require({.device = mode_.on_device * bytes_,
                                .host = mode_.on_host * bytes_ + staged,
                                .largest_buffer = bytes_});
    if (mode_.on_host > 0) RequireTimeToUpload(session(), bytes_);
    payload_.emplace(session(), bytes_);
    buffer_ = Allocate(session(), bytes_);
    payload_->Pace(buffer_);
    return (this->*mode_.prepare)();
  }

  Workload Write() { return Uploading(Pageable(), &Transfer::WriteBuffer); }
  Workload WritePinned() { return Uploading(Pinned(), &Transfer::WriteBuffer); }
  Workload WriteMapped() { return Warmed(Uploading(Pageable(), &Transfer::CopyIntoMap)); }
  Workload AllocWrite() { return Creating(&Transfer::CreateAndWrite); }
  Workload AllocMap() { return Creating(&Transfer::CreateAndMap); }
  Workload CopyHostPtr() { return Creating(&Transfer::CreateFromHost); }
  Workload Read() { return Downloading(AllocateHost(session(), bytes_), &Transfer::ReadBuffer); }
  Workload ReadPinned() {
    return Downloading(AllocatePinned(session(), bytes_), &Transfer::ReadBuffer);
  }
  Workload ReadMapped() {
    return Warmed(Downloading(AllocateHost(session(), bytes_), &Transfer::CopyFromMap));
  }

  // This memory and the next may stay on the host until it is read, so a kernel reads all of it.
  Workload UseHostPtr() {
    Workload workload = Creating(&Transfer::CreateOverHost);
    checked_in_sample_ = true;
    Allocating(bytes_, [&] {
      if (!payload_->IsReadInPlace(source_)) return;
      workload.work.unit = Unit::kNoRate;
      workload.notes = {"zero-copy"};
    });
    return workload;
  }

  Workload Svm() {
    Workload workload = Creating(&Transfer::CopyToSvm);
    checked_in_sample_ = true;
    svm_ = AllocateSvm(session(), bytes_);
    return Warmed(workload);
  }

  Workload CopyOnDevice() {
    payload_->Fill(buffer_);
    device_source_ = Allocate(session(), bytes_);
    return Warmed(Timing(&Transfer::CopyBuffer));
  }

  Workload BothWays() {
    device_source_ = Allocate(session(), bytes_);
    SetDestination(AllocatePinned(session(), bytes_));
    second_queue_ = session().NewQueue();
    Workload workload = Uploading(Pinned(), &Transfer::WriteWhileReading);
    workload.work.per_sample = 2 * bytes_;
    return workload;
  }

 private:
  using Move = Events (Transfer::*)();

  const cl::CommandQueue& queue() const { return session().queue(); }

  HostBuffer Pageable() { return AllocateHost(session(), bytes_ + Payload::kLargestShift); }
  HostBuffer Pinned() {
    return AllocatePinned(session(),
                          std::min(bytes_ + Payload::kLargestShift, device().max_allocation));
  }
  void SetSource(HostBuffer memory) { payload_->FillSource(source_ = std::move(memory)); }
  // Filled with what no first sample holds, so that every page exists.
  void SetDestination(HostBuffer memory) { payload_->FillSource(destination_ = std::move(memory)); }

  Events WriteBuffer() {
    Events events(1);
    queue().enqueueWriteBuffer(buffer_.handle, CL_TRUE, 0, bytes_, data_, nullptr, events.data());
    return events;
  }
  Events CopyIntoMap() {
    WhileMapped(queue(), buffer_.handle, bytes_, CL_MAP_WRITE_INVALIDATE_REGION,
                [this](std::byte* mapped) { std::memcpy(mapped, data_, bytes_); });
    return payload_->Touch(buffer_.handle);
  }
  Events ReadBuffer() {
    Events events(1);
    queue().enqueueReadBuffer(device_source_.handle, CL_TRUE, 0, bytes_, destination_.data(),
                              nullptr, events.data());
    return events;
  }
  Events CopyFromMap() {
    return {
        WhileMapped(queue(), device_source_.handle, bytes_, CL_MAP_READ,
                    [this](std::byte* from) { std::memcpy(destination_.data(), from, bytes_); })};
  }
  Events CopyBuffer() {
    Events events(1);
    queue().enqueueCopyBuffer(device_source_.handle, buffer_.handle, 0, 0, bytes_, nullptr,
                              events.data());
    return events;
  }
  Events WriteWhileReading() {
    cl::Event written;
    queue().enqueueWriteBuffer(buffer_.handle, CL_FALSE, 0, bytes_, data_, nullptr, &written);
    queue().flush();
    cl::Event read;
    second_queue_.enqueueReadBuffer(device_source_.handle, CL_FALSE, 0, bytes_, destination_.data(),
                                    nullptr, &read);
    second_queue_.flush();
    return {written, read};
  }
  Events CopyToSvm() {
    CheckStatus(
        clEnqueueSVMMemcpy(queue()(), CL_TRUE, svm_.get(), data_, bytes_, 0, nullptr, nullptr),
        "clEnqueueSVMMemcpy");
    return payload_->Match(svm_.get());
  }

  const cl::Buffer& Create(cl_mem_flags flags = 0, void* host = nullptr) {
    return buffer_.handle = cl::Buffer(session().handle(), CL_MEM_READ_ONLY | flags, bytes_, host);
  }
  Events CreateAndWrite() {
    Create();
    Events events = WriteBuffer();
    events.push_back(payload_->Touch(buffer_.handle).front());
    return events;
  }
  Events CreateAndMap() {
    Create();
    return CopyIntoMap();
  }
  Events CreateFromHost() { return payload_->Touch(Create(CL_MEM_COPY_HOST_PTR, data_)); }
  Events CreateOverHost() { return payload_->Match(Create(CL_MEM_USE_HOST_PTR, data_)); }

  Workload Uploading(HostBuffer source, Move move) {
    payload_->Fill(buffer_);
    SetSource(std::move(source));
    return Timing(move);
  }

  Workload Downloading(HostBuffer destination, Move move) {
    device_source_ = std::exchange(buffer_, {});
    SetDestination(std::move(destination));
    return Timing(move);
  }

  // The mode brings its own device memory, under the lease of the first buffer.
  Workload Creating(Move move) {
    buffer_.handle = nullptr;
    SetSource(Pageable());
    Workload workload = Timing(move);
    workload.launch = [this, move] {
      Allocating(bytes_, [&] { Await((this->*move)()); });
      return Events();
    };
    workload.check = [this](Check) {
      CheckDestinations();
      buffer_.handle = nullptr;
    };
    return workload;
  }

  // For a mode whose first sample makes the driver allocate.
  static Workload Warmed(Workload workload) {
    workload.needs_warm_up = true;
    return workload;
  }

  Workload Timing(Move move) {
    return {.work = {.unit = Unit::kByte, .per_sample = bytes_},
            .reset = [this] { RenewSources(); },
            .launch = [this, move] { return (this->*move)(); },
            .check = [this](Check) { CheckDestinations(); },
            .clock = Clock::kHost,
            .needs_warm_up = bytes_ <= kLargestWarmedTransfer};
  }

  void RenewSources() {
    payload_->Next();
    if (source_.bytes > 0) data_ = payload_->Within(source_);
    if (device_source_.bytes > 0) payload_->Fill(device_source_);
  }

  void CheckDestinations() {
    if (destination_.bytes > 0) payload_->Expect(destination_);
    if (buffer_.bytes == 0) return;
    if (!checked_in_sample_) Await(payload_->Match(buffer_.handle));
    payload_->ExpectMatched();
  }

  Mode mode_;
  uint64_t bytes_;
  std::optional<Payload> payload_;
  // A mode has only some of these two sources and two destinations.
  HostBuffer source_;
  Buffer device_source_;
  HostBuffer destination_;
  Buffer buffer_;
  std::byte* data_ = nullptr;  // This sample's, within `source_`.
  std::shared_ptr<void> svm_;
  cl::CommandQueue second_queue_;
  bool checked_in_sample_ = false;
};

const Family kTransfer([](Catalogue& catalogue) {
  const std::vector<Transfer::Mode> modes = {
      {.name = "h2d/copy_host_ptr", .prepare = &Transfer::CopyHostPtr, .staged = 1},
      {.name = "h2d/write", .prepare = &Transfer::Write},
      {.name = "h2d/map", .prepare = &Transfer::WriteMapped, .staged = 1},
      {.name = "h2d/alloc_write", .prepare = &Transfer::AllocWrite, .staged = 1},
      {.name = "h2d/alloc_map", .prepare = &Transfer::AllocMap, .staged = 1},
      {.name = "h2d/pinned", .prepare = &Transfer::WritePinned},
      {.name = "h2d/use_host_ptr", .prepare = &Transfer::UseHostPtr},
      {.name = "h2d/svm", .prepare = &Transfer::Svm, .staged = 1},
      {.name = "d2h/read", .prepare = &Transfer::Read},
      {.name = "d2h/map", .prepare = &Transfer::ReadMapped, .staged = 1},
      {.name = "d2h/pinned", .prepare = &Transfer::ReadPinned},
      {.name = "d2d/copy", .prepare = &Transfer::CopyOnDevice, .on_host = 0, .on_device = 2},
      {.name = "bidirectional/pinned",
       .prepare = &Transfer::BothWays,
       .on_host = 2,
       .on_device = 2},
  };
  const Settings& settings = catalogue.settings();
  for (const Transfer::Mode& mode : modes) {
    const std::string name = mode.name;
    const bool usual =
        name == "h2d/write" || name == "h2d/pinned" || name == "d2h/read" || name == "d2h/pinned";
    for (const uint64_t bytes : settings.Sizes(
             {4 * kKiB, kMiB, 32 * kMiB, 512 * kMiB, kGiB, 2 * kGiB, 4 * kGiB, 6 * kGiB})) {
      catalogue.Add<Transfer>(fmt::format("transfer/{}/bytes:{}", name, bytes), mode, bytes)
          .SizeAtMost(Payload::kMostBytes)
          .InOverview(usual && bytes == settings.size.value_or(32 * kMiB));
    }
  }
});

}  // namespace
}  // namespace clgauge
