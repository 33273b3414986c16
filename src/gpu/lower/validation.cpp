#include "gpu/lower/validation.hpp"

#include <algorithm>
#include <span>

namespace fftlift::gpu {
namespace {

bool exists(const Program& program, Buffer buffer) {
  if (is_scratch(buffer)) return static_cast<int>(buffer) < program.scratch_buffers;
  return buffer == Buffer::input ? !program.upload : !program.download;
}

const char* find_flaw(const Program& program, const Operation& operation, const FftShape& shape) {
  if (shape.rank < 1 || shape.rank > kMostFftRank || shape.batch < 1 ||
      std::any_of(shape.n.begin(), shape.n.begin() + shape.rank, [](Index n) { return n < 2; }))
    return "cuFFT would refuse a shape";
  if (shape.batch_innermost && (shape.kind != Kind::c2c || shape.rank != 1)) return "columns are not c2c of rank 1";
  if (shape.kind == Kind::c2r && !shape.padded && operation.source.buffer == Buffer::input)
    return "c2r would destroy the caller's input";
  if (shape.kind != Kind::c2c && !shape.padded && operation.source.buffer == operation.target.buffer)
    return "a real transform is in place but not padded";
  const Operand& spectrum = shape.kind == Kind::c2r ? operation.source : operation.target;
  if (is_scratch(spectrum.buffer) && shape.complex_bytes() > program.scratch_bytes) return "cuFFT overruns a buffer";
  return nullptr;
}

const char* find_flaw(const Program& program, const Operation& operation, const Map& map) {
  if (map.rank > kMostMapRank || map.line >= map.rank) return "a map's dims are out of range";
  const bool in_place = map.op == MapOp::make_hermitian || map.op == MapOp::clear || map.op == MapOp::twiddle;
  if (!in_place && operation.source.buffer == operation.target.buffer) return "a map overwrites its source";
  Index points = 1;
  Index lowest = operation.target.real;
  Index highest = operation.target.real;
  for (const MapDim& dim : std::span(map.dims).first(map.rank)) {
    points *= dim.n;
    (dim.target < 0 ? lowest : highest) += (dim.n - 1) * dim.target;
  }
  if (points != map.points) return "a map's points are not the product of its dims";
  if (is_scratch(operation.target.buffer) &&
      (lowest < 0 || (highest + 1) * scalar_bytes(map.precision) > program.scratch_bytes))
    return "a map overruns a buffer";
  return nullptr;
}

}  // namespace

const char* find_flaw(const Program& program) {
  for (const auto* transfer : {&program.upload, &program.download}) {
    if (*transfer && (*transfer)->bytes() > program.scratch_bytes) return "a transfer overruns a buffer";
  }
  Buffer data = program.upload ? Buffer::first_scratch : Buffer::input;
  for (const Operation& operation : program.operations) {
    if (operation.source.buffer != data) return "an operation does not read what the last one wrote";
    data = operation.target.buffer;
    if (!exists(program, data)) return "an operation writes a buffer that is not there";
    const auto* fft = std::get_if<Fft>(&operation.work);
    const char* flaw =
        fft ? find_flaw(program, operation, fft->shape) : find_flaw(program, operation, std::get<Map>(operation.work));
    if (flaw) return flaw;
  }
  if (data != program.result) return "the result is not where the last operation wrote";
  return program.download.has_value() == is_scratch(data) ? nullptr : "the result never reaches the output";
}

const char* find_flaw(const Schedule& schedule) {
  if (schedule.chunks.empty()) return "there is no chunk";
  if (schedule.buffer_sets < 1 || schedule.buffer_sets > kMostBufferSets) return "the buffer sets are out of range";
  for (const Chunk& chunk : schedule.chunks) {
    if (chunk.program >= schedule.programs.size()) return "a chunk has no program";
    const Program& program = schedule.programs[chunk.program];
    const bool is_last = &chunk == &schedule.chunks.back();
    const bool uploads = schedule.middle_bytes > 0 ? !is_last : schedule.upload().has_value();
    const bool downloads = schedule.middle_bytes > 0 ? is_last : schedule.download().has_value();
    if (program.upload.has_value() != uploads || program.download.has_value() != downloads)
      return "chunks disagree on where the arrays live";
  }
  return nullptr;
}

}  // namespace fftlift::gpu
