#include "support/report/listings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/opencl/device_choice.h"
#include "support/opencl/properties.h"
#include "support/report/strict_json.h"
#include "support/report/table.h"
#include "support/report/text.h"
#include "support/system/units.h"

namespace clgauge {
namespace {

constexpr size_t kValueColumn = 53;

Json Identity(const Device& device) {
  return {{"index", device.index},
          {"name", device.name},
          {"board", device.board},
          {"type", device.TypeName()},
          {"platform", device.platform},
          {"platform_index", device.platform_index},
          {"index_in_platform", device.index_in_platform},
          {"driver", device.driver}};
}

struct ValueText {
  bool counts_bytes;

  std::string operator()(bool yes) const { return yes ? "yes" : "no"; }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(uint64_t number) const {
    if (!counts_bytes || number < kKiB) return std::to_string(number);
    return fmt::format("{} ({})", number, FormatBytes(number));
  }
  template <typename T>
  std::string operator()(const std::vector<T>& list) const {
    return list.empty() ? "none" : fmt::format("{}", fmt::join(list, ", "));
  }
};

std::string Document(const char* key, const Json& list) {
  return StrictJson(Json{{key, list}}) + "\n";
}

}  // namespace

std::string ListPlatforms(const std::vector<Platform>& platforms, bool as_json) {
  std::string text;
  Json list = Json::array();
  for (const Platform& platform : platforms) {
    text += Headline(platform);
    list.push_back({{"index", platform.index},
                    {"name", platform.name},
                    {"vendor", platform.vendor},
                    {"version", platform.version},
                    {"devices", platform.devices.size()},
                    {"problem", platform.problem}});
  }
  return as_json ? Document("platforms", list) : text;
}

std::string ListDevices(const std::vector<Device>& devices, bool as_json) {
  std::string text;
  Json list = Json::array();
  for (const Device& device : devices) {
    text += Headline(device);
    list.push_back(Identity(device));
  }
  return as_json ? Document("devices", list) : text;
}

std::string DescribeDevices(const std::vector<Device>& devices, bool as_json) {
  const Table table({Table::Left(kValueColumn - 3, 3), Table::Left(0)});
  std::string text;
  Json list = Json::array();
  for (const Device& device : devices) {
    text += (text.empty() ? "" : "\n") + Headline(device);
    Json object = Identity(device);
    for (const Property& property : PropertiesOf(device)) {
      const std::string value = std::visit(ValueText{property.counts_bytes}, property.value);
      text += table.Line({property.name, Wrap(value, kValueColumn, kValueColumn)});
      object[property.name] = std::visit([](const auto& any) { return Json(any); }, property.value);
    }
    list.push_back(object);
  }
  return as_json ? Document("devices", list) : text;
}

}  // namespace clgauge
