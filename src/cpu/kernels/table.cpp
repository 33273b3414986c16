// One build's table of kernels. It is constant data, so no code of a build runs before the build is chosen.
#include "cpu/kernels/r2r.hpp"
#include "cpu/kernels/spectra.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

extern const RadixTable kRadices;
extern const PlanarTable kPlanar;
extern const CodeletTable kCodelets;
extern const PlaneTable kPlanes;
extern const RealButterflyTable kRealButterflies;
extern const MatrixKernels kMatrices;

extern constinit const Kernels kKernels{
    .lanes = kLanes,
    .real_lanes = Reals::kLanes,
    .registers = kRegisters,
    .radices = &kRadices,
    .planar = kVectorBytes >= 32 ? &kPlanar : nullptr,
    .codelets = &kCodelets,
    .planes = &kPlanes,
    .real_butterflies = &kRealButterflies,
    .matrices = &kMatrices,
    .copy_reals = copy<1>,
    .copy_complex = copy<2>,
    .stream_complex = stream_complex,
    .interleave = interleave,
    .deinterleave = deinterleave,
    .permute = permute,
    .multiply = multiply<false>,
    .multiply_conjugate = multiply<true>,
    .twiddle = twiddle,
    .twiddle_and_transpose = twiddle_and_transpose,
    .rows = {exchange_rows<false>, exchange_rows<true>, odd_rows<false>, odd_rows<true>, r2r_input_rows<RootsInTable>,
             r2r_output_rows<RootsInTable>},
    .columns = {exchange_columns<false>, exchange_columns<true>, odd_columns<false>, odd_columns<true>,
                r2r_input_columns, r2r_output_columns},
    .factored_r2r_input = r2r_input_rows<FactoredRoots>,
    .factored_r2r_output = r2r_output_rows<FactoredRoots>,
    .fold = fold,
};

}  // namespace fftlift::cpu::FFTLIFT_BUILD
