#include "support/report/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace clgauge {

void Table::WidenFor(const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    columns_.at(i).width = std::max(columns_.at(i).width, cells[i].size());
  }
}

size_t Table::Width() const {
  size_t width = 0;
  for (const Column& column : columns_) width += column.gap + column.width;
  return width;
}

std::string Table::Padded(const Cells& cells) const {
  std::string text;
  for (size_t i = 0; i < cells.size(); ++i) {
    const Column& column = columns_.at(i);
    text.append(column.gap, ' ');
    text += column.is_left_aligned ? fmt::format("{:<{}}", cells[i], column.width)
                                   : fmt::format("{:>{}}", cells[i], column.width);
  }
  return text;
}

std::string Table::EndLine(std::string text) {
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

}  // namespace clgauge
