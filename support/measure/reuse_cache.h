// Lets a case leave data that is slow to make for the next case to reuse.
#pragma once

#include <map>
#include <memory>
#include <typeindex>
#include <utility>

namespace clgauge {

// Holds one value of each type. A value is dropped once a whole case has run without asking for it.
class ReuseCache {
 public:
  // The cached T, or a default-constructed one if no case has left any.
  template <typename T>
  T& Of() {
    std::shared_ptr<void>& value = asked_for_[typeid(T)];
    if (!value) value = std::move(left_[typeid(T)]);
    if (!value) value = std::make_shared<T>();
    return *static_cast<T*>(value.get());
  }

  void BeginCase() { left_ = std::exchange(asked_for_, {}); }

 private:
  using Values = std::map<std::type_index, std::shared_ptr<void>>;
  Values left_;
  Values asked_for_;
};

}  // namespace clgauge
