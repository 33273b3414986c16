// Formatting and the small parsing steps that options, problems and wisdom share.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/index.hpp"

namespace fftlift {

// Some editors start a UTF-8 file with this.
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with fmt's implementation compiled once.
template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

// The whole of `text` as a decimal integer.
std::optional<Index> parse_integer(std::string_view text);

// "16 MiB", "1.5 GiB".
std::string describe_bytes(Index bytes);

}  // namespace fftlift
