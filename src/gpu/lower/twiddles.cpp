#include "gpu/lower/twiddles.hpp"

#include <cassert>
#include <utility>

#include "gpu/lower/validation.hpp"

namespace fftlift::gpu {

void add_twiddles(Schedule& schedule, const Problem& lines, Twiddles twiddles) {
  assert(lines.loops().size() == 1 && schedule.middle_bytes == 0);
  const Dim& loop = lines.loops()[0];
  const Extent points{lines.points(), lines.axes()[0].out};
  const Index line_bytes = loop.out * scalar_bytes(lines.precision());
  assert(points.stride == 2 && loop.out == 2 * points.n);
  std::vector<Program> programs;
  for (Chunk& chunk : schedule.chunks) {
    Program& program = programs.emplace_back(schedule.programs[std::exchange(chunk.program, programs.size())]);
    const Twiddles own{twiddles.order, twiddles.first_line + chunk.out_bytes / line_bytes};
    const Extent own_lines{program.download->bytes() / line_bytes, loop.out};
    program.operations.push_back(
        {twiddle_map(lines.precision(), lines.backward(), own, own_lines, points), {program.result}, {program.result}});
  }
  schedule.programs = std::move(programs);
  assert(!find_flaw(schedule));
}

}  // namespace fftlift::gpu
