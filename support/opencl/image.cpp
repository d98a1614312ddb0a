#include "support/opencl/image.h"

#include "support/opencl/errors.h"
#include "support/system/units.h"

namespace clgauge {

uint64_t LargestImage(const Device& device, uint64_t width) {
  if (device.Query<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_TRUE ||
      device.Query<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH) < width) {
    throw Skip(SkipKind::kUnsupported, fmt::format("the device has no images {} wide", width));
  }
  return width * sizeof(cl_float4) * device.Query<size_t>(CL_DEVICE_IMAGE2D_MAX_HEIGHT).value_or(0);
}

Image UploadImage(Context& context, const Buffer& pixels, uint64_t width) {
  if (const uint64_t largest = LargestImage(context.device(), width); pixels.bytes > largest) {
    throw Skip(SkipKind::kMemory, fmt::format("needs an image of {}; the device's largest is {}",
                                              FormatBytes(pixels.bytes), FormatBytes(largest)));
  }
  const size_t height = pixels.bytes / sizeof(cl_float4) / width;
  Image image{.lease = context.memory().Take({.device = pixels.bytes})};
  try {
    image.handle =
        cl::Image2D(context.handle(), CL_MEM_READ_ONLY, {CL_RGBA, CL_FLOAT}, width, height);
    context.queue().enqueueCopyBufferToImage(pixels.handle, image.handle, 0, {0, 0, 0},
                                             {width, height, 1});
    context.queue().finish();
  } catch (const cl::Error& error) {
    if (!IsOutOfMemory(error.err())) throw;
    throw Skip(SkipKind::kMemory, fmt::format("cannot allocate an image of {}: {}",
                                              FormatBytes(pixels.bytes), Describe(error)));
  }
  return image;
}

}  // namespace clgauge
