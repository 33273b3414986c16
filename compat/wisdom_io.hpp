// Wisdom to and from the strings, files and callbacks of FFTW's calls. Importing reports success.
#pragma once

#include <cstdio>
#include <string>

#include "base/function_ref.hpp"
#include "problem/problem.hpp"

namespace fftlift::compat {

std::string wisdom_text(Precision precision) noexcept;
bool export_wisdom_to_path(Precision precision, const char* path) noexcept;

bool import_wisdom(Precision precision, FunctionRef<int()> next) noexcept;
bool import_wisdom_from_string(Precision precision, const char* text) noexcept;
bool import_wisdom_from_stream(Precision precision, std::FILE* stream) noexcept;
bool import_wisdom_from_path(Precision precision, const char* path) noexcept;
bool import_system_wisdom(Precision precision) noexcept;

}  // namespace fftlift::compat
