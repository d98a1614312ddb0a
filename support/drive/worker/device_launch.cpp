#include "support/drive/worker/device_launch.h"

#include <algorithm>
#include <array>

#include "support/measure/clocks.h"
#include "support/opencl/errors.h"

namespace clgauge::drive {
namespace {

std::array<size_t, 3> BoxOf(const Sizes& sizes) {
  std::array<size_t, 3> box = {1, 1, 1};
  std::copy(sizes.begin(), sizes.end(), box.begin());
  return box;
}

cl::Memory NewImage(const Context& context, const Argument& argument) {
  const Parameter& parameter = argument.parameter();
  const Scalar texel = parameter.element.fields[0].scalar;
  cl_image_format format = {CL_RGBA, CL_FLOAT};
  if (!IsReal(texel))
    format.image_channel_data_type = IsSigned(texel) ? CL_SIGNED_INT32 : CL_UNSIGNED_INT32;
  constexpr cl_mem_object_type kTypes[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                           CL_MEM_OBJECT_IMAGE3D};
  const auto [width, height, depth] = BoxOf(argument.length());
  cl_image_desc shape{};
  shape.image_type = kTypes[parameter.image_dimensions - 1];
  shape.image_width = width;
  shape.image_height = height;
  shape.image_depth = depth;
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(context.handle()(),
                               parameter.is_writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY,
                               &format, &shape, nullptr, &status);
  CheckStatus(status, "clCreateImage");
  return cl::Memory(image, false);
}

// Not by cl::Sampler's constructor, which needs OpenCL 2.0.
cl_sampler NewSampler(const Context& context) {
  cl_int status = CL_SUCCESS;
  cl_sampler sampler = clCreateSampler(context.handle()(), CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                                       CL_FILTER_NEAREST, &status);
  CheckStatus(status, "clCreateSampler");
  return sampler;
}

}  // namespace

DeviceLaunch::DeviceLaunch(const Context& context, cl::Kernel kernel, Signature signature,
                           Launch launch, const DriveSettings& settings,
                           std::function<void(Reply::Kind)> announce)
    : context_(context),
      signature_(std::move(signature)),
      launch_(std::move(launch)),
      seed_(settings.seed),
      announce_(std::move(announce)),
      slots_(signature_.parameters.size()),
      kernel_(std::move(kernel)),
      inputs_(slots_.size()) {
  const std::vector<Argument> arguments =
      MakeArguments(signature_, launch_, {Fill::kConstant, 1}, seed_);
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    Bind(i, arguments[i], settings.guard);
    if (arguments[i].parameter().HasContents()) inputs_[i] = arguments[i].Generate();
  }
}

void DeviceLaunch::Bind(cl_uint position, const Argument& argument, Guard guard) {
  Slot& slot = slots_[position];
  switch (argument.parameter().kind) {
    case Parameter::kValue:
      kernel_.setArg(position, argument.size(), argument.Generate().data());
      return;
    case Parameter::kLocal:
      kernel_.setArg(position, argument.size(), nullptr);
      return;
    case Parameter::kSampler:
      slot.sampler = cl::Sampler(NewSampler(context_));
      kernel_.setArg(position, sizeof(cl_sampler), &slot.sampler());
      return;
    case Parameter::kImage:
      slot.memory = NewImage(context_, argument);
      break;
    default:
      // Nothing can be written to constant memory, so zones would show nothing there.
      if (argument.parameter().kind == Parameter::kConstant && !context_.device().IsCpu()) {
        slot.memory = cl::Buffer(context_.handle(), CL_MEM_READ_ONLY, argument.size());
        break;
      }
      slot.guarded = std::make_unique<GuardedBuffer>(context_, argument.size(), guard, position);
      slot.memory = slot.guarded->handle();
  }
  kernel_.setArg(position, sizeof(cl_mem), &slot.memory());
}

void DeviceLaunch::SetDefaultFill(const Fill& fill) {
  const std::vector<Argument> arguments = MakeArguments(signature_, launch_, fill, seed_);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = signature_.parameters[i];
    if (parameter.HasContents() && !launch_.Spec(parameter.name).fill)
      inputs_[i] = arguments[i].Generate();
  }
}

void DeviceLaunch::Transfer(size_t position, bool upload, Bytes& bytes, KernelRun& run) const {
  const Parameter& parameter = signature_.parameters[position];
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> box = BoxOf(launch_.Spec(parameter.name).length);
  cl_command_queue queue = context_.queue()();
  cl_mem memory = slots_[position].memory();
  const auto copy = [&](auto* buffer_call, auto* image_call) {
    cl_event event = nullptr;
    CheckStatus(parameter.kind == Parameter::kImage
                    ? image_call(queue, memory, CL_TRUE, origin.data(), box.data(), 0, 0,
                                 bytes.data(), 0, nullptr, &event)
                    : buffer_call(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                  &event),
                upload ? "uploading an argument" : "reading back an argument");
    return Events{cl::Event(event)};
  };
  const Sample sample = TimeLaunch([&] {
    return upload ? copy(clEnqueueWriteBuffer, clEnqueueWriteImage)
                  : copy(clEnqueueReadBuffer, clEnqueueReadImage);
  });
  run.transferred_bytes += bytes.size();
  run.transfer_ns += sample.event_ns.value_or(sample.host_ns);
}

void DeviceLaunch::Execute(KernelRun& run) const {
  const auto global = BoxOf(launch_.global);
  const auto local = BoxOf(launch_.local);
  GuardedPages::CatchFaults();
  announce_(Reply::kLaunching);
  bool accepted = false;
  try {
    const Sample sample = TimeLaunch([&] {
      cl_event event = nullptr;
      CheckStatus(clEnqueueNDRangeKernel(context_.queue()(), kernel_(), launch_.global.size(),
                                         nullptr, global.data(), local.data(), 0, nullptr, &event),
                  "clEnqueueNDRangeKernel");
      accepted = true;
      return Events{cl::Event(event)};
    });
    run.event_ns = sample.event_ns.value_or(0);
    run.host_ns = sample.host_ns;
    context_.queue().finish();
  } catch (const cl::Error& error) {
    if (!accepted) throw;
    throw KernelFailure(Outcome::kCrash, "the device gave up on the kernel: " + Describe(error));
  }
  announce_(Reply::kWorking);
}

KernelRun DeviceLaunch::Run(Contents* outputs) {
  KernelRun run;
  for (size_t i = 0; i < slots_.size(); ++i) {
    if (!inputs_[i].empty()) Transfer(i, true, inputs_[i], run);
  }
  Execute(run);
  if (outputs != nullptr) outputs->resize(slots_.size());
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Parameter& parameter = signature_.parameters[i];
    if (slots_[i].guarded && !slots_[i].guarded->IsIntact()) {
      throw KernelFailure(Outcome::kOutOfBounds, "the kernel wrote outside " + parameter.name);
    }
    if (outputs == nullptr || !parameter.is_writable) continue;
    (*outputs)[i].resize(inputs_[i].size());
    Transfer(i, false, (*outputs)[i], run);
  }
  return run;
}

}  // namespace clgauge::drive
