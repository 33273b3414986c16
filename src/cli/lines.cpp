#include "cli/lines.hpp"

#include <fstream>
#include <iostream>
#include <stdexcept>

#include "base/text.hpp"

namespace fftlift::cli {

void for_each_line(const std::string& path, FunctionRef<void(std::string_view)> visit) {
  std::ifstream file(path);
  std::istream& input = path == "-" ? std::cin : file;
  const std::string name = path == "-" ? "standard input" : path;
  int number = 0;
  for (std::string line; std::getline(input, line);) {
    if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    if (line.find('\0') != std::string::npos) throw std::invalid_argument(name + " is not UTF-8 text");
    // A carriage return ends a line too, so that a comment cannot swallow those after it.
    for (const std::string_view part : split(trimmed(line), '\r')) {
      ++number;
      try {
        if (const auto text = trimmed(part.substr(0, part.find('#'))); !text.empty()) visit(text);
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(formatted("{}, line {}: {}", name, number, error.what()));
      }
    }
  }
  if (!input.eof()) throw std::invalid_argument("cannot read " + name);
}

}  // namespace fftlift::cli
