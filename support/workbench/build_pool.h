// Workers that build and plan configurations side by side. Each then times what it has built, but
// only while the others are idle.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "support/workbench/worker_client.h"

namespace clgauge::drive {

struct Built {
  WorkerClient* driver = nullptr;  // Null if its turn did not come.
  Reply plan;
  double seconds = 0;
};

class BuildPool {
 public:
  explicit BuildPool(const WorkerClient& model);

  size_t width() const { return width_; }
  // Returns once no worker is busy. `go_on` is called often, and no build begins after it says no.
  std::vector<Built> Build(const std::vector<Subject>& subjects,
                           const std::function<bool()>& go_on);

 private:
  struct Builder {
    std::unique_ptr<WorkerClient> driver;
    size_t builds = 0;
  };

  const WorkerClient& model_;
  size_t width_;
  std::vector<Builder> builders_;
};

}  // namespace clgauge::drive
