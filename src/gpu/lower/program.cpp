#include "gpu/lower/program.hpp"

#include "base/text.hpp"

namespace fftlift::gpu {

std::string describe(const Program& program) {
  constexpr std::array maps = {"repack",     "repack",     "widen",         "complete spectrum", "make Hermitian",
                               "r2r gather", "r2r finish", "clear padding", "twiddles"};
  constexpr std::array kinds = {"c2c", "r2c", "c2r"};
  std::vector<std::string> parts;
  if (program.upload) parts.push_back("upload " + describe_bytes(program.upload->bytes()));
  for (const Operation& operation : program.operations) {
    if (const auto* fft = std::get_if<Fft>(&operation.work)) {
      std::vector<std::string> sizes(fft->shape.rank);
      for (int i = 0; i < fft->shape.rank; ++i) sizes[i] = std::to_string(fft->shape.n[i]);
      parts.push_back(formatted("cuFFT {} {} batch {}", kinds[static_cast<int>(fft->shape.kind)], joined(sizes, "x"),
                                fft->shape.batch));
    } else {
      parts.emplace_back(maps[static_cast<int>(std::get<Map>(operation.work).op)]);
    }
  }
  if (program.download) parts.push_back("download " + describe_bytes(program.download->bytes()));
  return joined(parts, ", ");
}

}  // namespace fftlift::gpu
