#include "gpu/pinning/mappings.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <span>

#include "base/fork.hpp"

namespace fftlift::gpu {

std::vector<Mapping> mappings_in(Span span) {
  std::vector<Mapping> found;
  // /proc/self has none once the main thread has ended.
  std::ifstream maps("/proc/thread-self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::array<char, 5> rights{};
    std::size_t inode = 0;
    int name_at = 0;
    if (std::sscanf(line.c_str(), "%zx-%zx %4s %*s %*s %zu %n", &begin, &end, rights.data(), &inode, &name_at) < 4)
      break;
    const Span mapped = {static_cast<Index>(begin), static_cast<Index>(end)};
    if (mapped.begin >= span.end) break;
    if (!mapped.overlaps(span)) continue;
    found.push_back({mapped, inode == 0 && rights[1] == 'w' && rights[3] == 'p', line.substr(name_at)});
  }
  return found;
}

bool is_private_data(Span span) {
  return is_mapped(span) && std::ranges::all_of(mappings_in(span), &Mapping::is_private_data);
}

// This request only looks for holes.
bool is_mapped(Span span) { return msync(span.pointer(), span.bytes(), MS_ASYNC) == 0; }

// With no allocation, since a page fault would make the next execute probe its pins.
bool is_resident(Span span) {
  std::array<unsigned char, 4 * kKiB> states;
  for (Index bytes = 0; !span.empty(); span.begin += bytes) {
    bytes = std::min(span.bytes(), std::ssize(states) * page_size());
    if (mincore(span.pointer(), bytes, states.data()) != 0) return false;
    const auto asked = std::span(states).first(bytes / page_size());
    if (!std::ranges::all_of(asked, [](unsigned char state) { return (state & 1) != 0; })) return false;
  }
  return true;
}

Index page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

bool has_guard_regions() {
  constexpr int guard_install = 102;
  return computed_once([] { return madvise(nullptr, 0, guard_install) == 0; });
}

}  // namespace fftlift::gpu
