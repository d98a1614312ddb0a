#include "support/job/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <string_view>

#include "support/job/launch.h"
#include "support/system/text.h"
#include "support/system/units.h"
#include "support/system/usage_error.h"

namespace clgauge::drive {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr size_t kNpyAlignment = 64;
constexpr uint64_t kLongestNpyHeader = 10000;  // The same limit as in NumPy's own reader.

// Returns NumPy's code for the type without the byte order, such as "f4".
std::string TypeCode(Scalar scalar) {
  return fmt::format("{}{}", IsReal(scalar) ? 'f' : IsSigned(scalar) ? 'i' : 'u', SizeOf(scalar));
}

std::string DtypeName(const std::string& code) {
  const size_t kind = std::string_view("fiuc").find(code.front());
  if (kind == std::string::npos || code.size() < 2) return code == "b1" ? "bool" : code;
  constexpr const char* kKinds[] = {"float", "int", "uint", "complex"};
  return fmt::format("{}{}", kKinds[kind], 8 * std::stoi(code.substr(1)));
}

class NpyReader {
 public:
  NpyReader(const std::string& path, const Parameter& parameter)
      : path_(path), parameter_(parameter) {}

  // `file` must be positioned just after the magic string.
  DataFile Read(std::istream& file, uint64_t file_size) {
    const int version = file.get();
    file.get();
    if (file && (version < 1 || version > 3)) Refuse("its .npy version is unknown");
    uint32_t length = 0;
    file.read(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4);
    if (length > kLongestNpyHeader) Refuse("its header is too long");
    header_.resize(length);
    if (!file.read(header_.data(), length)) Refuse("it is cut short within its header");

    DataFile data{path_, static_cast<uint64_t>(file.tellg()), 0, Shape()};
    if (Entry("fortran_order", "True|False") == "True") {
      Refuse("it is in Fortran order; save numpy.ascontiguousarray(x)");
    }
    const uint64_t present = file_size - data.offset;
    // A structured dtype is taken as the bytes of the kernel's struct.
    const bool is_record = Entry("descr", R"(\[|['"])") == "[";
    if (is_record && !parameter_.element.is_struct) RefuseType("a structured dtype");
    const uint64_t item_size = is_record ? parameter_.element.size : CheckedItemSize();
    data.bytes = CountOf({CountOf(data.shape), item_size});
    if (is_record && present != data.bytes) {
      Refuse(
          fmt::format("it is cut short, or its records do not have the {} bytes of {}; make the "
                      "dtype with align=True",
                      item_size, parameter_.type_name));
    }
    if (present < data.bytes) {
      Refuse(fmt::format("it is cut short: {} of its {} bytes of data are there", present,
                         data.bytes));
    }
    if (data.bytes == 0) Refuse("its array is empty");
    return data;
  }

 private:
  [[noreturn]] void Refuse(const std::string& why) const {
    throw UsageError(fmt::format("cannot use {} for {}: {}", path_, parameter_.name, why));
  }

  [[noreturn]] void RefuseType(const std::string& found) const {
    const std::string wanted = DtypeName(TypeCode(parameter_.element.fields[0].scalar));
    Refuse(fmt::format("it has {}, and {} needs {}; save x.astype(numpy.{})", found,
                       parameter_.type_name, wanted, wanted));
  }

  std::string Entry(const char* key, const char* value) const {
    std::smatch match;
    // Cache the regexes: each takes milliseconds to compile, and planning reads a header hundreds
    // of times.
    thread_local std::map<std::string, std::regex> compiled;
    const std::string pattern = fmt::format(R"(['"]{}['"]\s*:\s*({}))", key, value);
    const std::regex& entry = compiled.try_emplace(pattern, pattern).first->second;
    if (!std::regex_search(header_, match, entry)) Refuse(fmt::format("its header has no {}", key));
    return match[1];
  }

  Sizes Shape() const {
    const std::string tuple = Entry("shape", R"(\((?:\s*\d{1,18}L?\s*,?){0,64}\))");
    Sizes shape;
    const std::regex number(R"(\d+)");
    for (std::sregex_iterator it(tuple.begin(), tuple.end(), number), end; it != end; ++it) {
      shape.push_back(std::stoull(it->str()));
    }
    return shape.empty() ? Sizes{1} : shape;
  }

  uint64_t CheckedItemSize() const {
    const std::string quoted = Entry("descr", R"(['"][<>|=]\w[^'"]{0,20}['"])");
    const std::string code = quoted.substr(2, quoted.size() - 3);
    if (!std::regex_match(code, std::regex(R"([fiucb]\d{1,2})"))) RefuseType("the dtype " + code);
    const uint64_t size = std::stoull(code.substr(1));
    if (quoted[1] == '>' && size > 1) RefuseType("a big-endian dtype");
    const auto suits = [&](const Field& field) {
      const std::string wanted = TypeCode(field.scalar);
      // A complex dtype suits floating-point fields of half its size, and bool suits any one-byte
      // field.
      return code == wanted || (code == "b1" && SizeOf(field.scalar) == 1) ||
             (code[0] == 'c' && wanted == fmt::format("f{}", size / 2));
    };
    const std::vector<Field>& fields = parameter_.element.fields;
    const bool is_struct_as_bytes = parameter_.element.is_struct && code == "u1";
    if (!is_struct_as_bytes && !std::all_of(fields.begin(), fields.end(), suits)) {
      RefuseType("the dtype " + DtypeName(code));
    }
    return size;
  }

  const std::string& path_;
  const Parameter& parameter_;
  std::string header_;
};

}  // namespace

DataFile InspectDataFile(const std::string& path, const Parameter& parameter) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  const auto refuse = [&](const std::string& why) {
    throw UsageError(fmt::format("cannot use {} for {}: {}", path, parameter.name, why));
  };
  if (error) refuse(error.message());
  if (size == 0) refuse("it is empty");
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse("it cannot be read");
  std::string start(kNpyMagic.size(), '\0');
  file.read(start.data(), std::ssize(start));
  if (start == kNpyMagic) return NpyReader(path, parameter).Read(file, size);
  const std::string name = Lowercase(path);
  if (name.ends_with(".npz")) refuse("it is an archive; write the one array with numpy.save");
  if (name.ends_with(".npy")) refuse("it does not begin as numpy.save begins a file");
  return {path, 0, size, {}};
}

std::vector<uint8_t> ReadDataFile(const DataFile& file, uint64_t limit) {
  std::vector<uint8_t> bytes(std::min(file.bytes, limit));
  std::ifstream stream(file.path, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(file.offset));
  if (!stream.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    throw UsageError(fmt::format("cannot read {}", file.path));
  }
  return bytes;
}

std::string NpyHeader(const Parameter& parameter, uint64_t bytes, const Sizes& sides) {
  const ElementType& element = parameter.element;
  const Scalar scalar = element.is_struct ? Scalar::kUchar : element.fields[0].scalar;
  Sizes shape = {bytes / element.size};
  if (parameter.kind == Parameter::kImage) shape.assign(sides.rbegin(), sides.rend());
  if (element.size > SizeOf(scalar)) shape.push_back(element.size / SizeOf(scalar));
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 SizeOf(scalar) == 1 ? '|' : '<', TypeCode(scalar),
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  const size_t before = kNpyMagic.size() + 4;
  text.resize(RoundUp(before + text.size() + 1, kNpyAlignment) - before - 1, ' ');
  text += '\n';
  return std::string(kNpyMagic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace clgauge::drive
