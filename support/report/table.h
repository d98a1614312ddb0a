// Lays out the lines of every table on the console.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace clgauge {

using Cells = std::vector<std::string>;

// A table that is printed row by row keeps its columns' widths, and a longer cell pushes the rest
// of its line to the right. A table whose rows are all known calls WidenFor with each row first.
class Table {
 public:
  struct Column {
    bool is_left_aligned;
    size_t width;
    size_t gap;  // The number of spaces before the column.
  };
  static Column Left(size_t width, size_t gap = 0) { return {true, width, gap}; }
  static Column Right(size_t width, size_t gap = 0) { return {false, width, gap}; }

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void WidenFor(const Cells& cells);
  size_t Width() const;
  // The cells, each padded to its column's width, for a caller that adds more to the line. There
  // may be fewer cells than columns.
  std::string Padded(const Cells& cells) const;
  std::string Line(const Cells& cells) const { return EndLine(Padded(cells)); }

  // Replaces the spaces at the end of `text` with a line break.
  static std::string EndLine(std::string text);

 private:
  std::vector<Column> columns_;
};

}  // namespace clgauge
