#pragma once

#include "support/opencl/buffer.h"

namespace clgauge {

struct Image {
  cl::Image2D handle;
  MemoryLease lease;
};

// An image with four floats per pixel and rows of `width` pixels, copied from `pixels`. Throws a
// Skip if the device does not support such an image, or has no memory for it.
Image UploadImage(Context& context, const Buffer& pixels, uint64_t width);

// The bytes of the largest such image. Throws a Skip if the device has no images.
uint64_t LargestImage(const Device& device, uint64_t width);

}  // namespace clgauge
