// Every rank runs every test. They use CHECK and never REQUIRE, so that a failure leaves no rank waiting.
#include <algorithm>
#include <array>
#include <random>

#include "mpi/checks.hpp"
#include "support/catch.hpp"

namespace fftlift::testing {
namespace {

bool can_plan(const MpiCase& problem) {
  void* plan = plan_case(Maker::fftlift, problem, nullptr, nullptr);
  ours().call("fftw_destroy_plan", plan);
  return plan != nullptr;
}

TEST_CASE("random problems match the serial result and FFTW's layout") {
  check_random_cases(0, 400 / size_of(world()), world());
}

TEST_CASE("many more random problems do", "[.long]") { check_random_cases(1000, 2000, world()); }

TEST_CASE("any communicator works") {
  MPI_Comm half = MPI_COMM_NULL;
  const int rank = rank_in(world());
  MPI_Comm_split(world(), rank % 2, -rank, &half);
  check_random_cases(200 + 100 * (rank % 2), 20, half);
  MPI_Comm_free(&half);
}

TEST_CASE("local_size answers as FFTW's does") {
  std::mt19937_64 random(1);
  const auto below = [&](Index n) { return static_cast<Index>(random() % n); };
  const Index ranks = size_of(world());
  for (int trial = 0; trial < 3000; ++trial) {
    const auto rank = static_cast<int>(below(5));
    const Index n[] = {1 + below(30), 1 + below(30), 1 + below(4), 1 + below(4)};
    const Index howmany = (rank == 1 ? ranks : 1) + below(5);
    const Index blocks[] = {below(2) * (ceil_div(n[0], ranks) + below(12)),
                            below(2) * (ceil_div(n[1], ranks) + below(12))};
    const auto ask = [&](Maker maker) {
      std::array<Index, 5> said{};
      said[0] = mpi_library(maker, Precision::f64)
                    .call<Index>("fftw_mpi_local_size_many_transposed", rank, +n, howmany, blocks[0], blocks[1],
                                 world(), &said[1], &said[2], &said[3], &said[4]);
      return said;
    };
    CAPTURE(rank, n[0], n[1], n[2], n[3], howmany, blocks[0], blocks[1], rank_in(world()));
    CHECK(ask(Maker::fftlift) == ask(Maker::fftw));

    const MpiCase line{.n = {1 + below(2000)},
                       .howmany = 1 + below(9),
                       .sign = below(2) == 0 ? FFTW_FORWARD : FFTW_BACKWARD,
                       .flags = static_cast<unsigned>(below(4)) * FFTW_MPI_SCRAMBLED_IN};
    INFO(line.text());
    CHECK(shares_of(Maker::fftlift, line) == shares_of(Maker::fftw, line));
  }
}

TEST_CASE("scrambled data is in FFTW's order") {
  for (const Index n : {4, 35, 36, 97, 210, 882, 1024}) {
    for (const unsigned scrambled : {FFTW_MPI_SCRAMBLED_IN, FFTW_MPI_SCRAMBLED_OUT}) {
      for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD}) {
        check_against_fftw(
            {.n = {n}, .howmany = 1 + n % 3, .sign = sign, .flags = FFTW_ESTIMATE | scrambled, .in_place = n % 2 == 0});
      }
    }
  }
}

TEST_CASE("1-D r2r shares out its batch") {
  check_against_fftw({.kind = Kind::r2r, .n = {50}, .r2r_kinds = {FFTW_RODFT10}, .howmany = 9});
}

TEST_CASE("arrays that take many rounds match FFTW's results") { check_large_cases(0, 24 / size_of(world())); }

TEST_CASE("many more large arrays do", "[.long]") { check_large_cases(1000, 200); }

TEST_CASE("cells too large for one strip go in layers") {
  const Index ranks = size_of(world());
  const std::vector<Index> n = {2 * ranks + 1, ranks + 2, 9001};
  constexpr Precision kSingle = Precision::f32;
  check_against_fftw({.n = n, .flags = FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_OUT, .in_place = true});
  check_against_fftw({.kind = Kind::r2c, .n = n, .flags = FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_OUT});
  check_against_fftw({.kind = Kind::c2r, .n = n, .flags = FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_IN});
  check_against_fftw({.precision = kSingle,
                      .kind = Kind::c2r,
                      .n = {ranks + 2, 14},
                      .howmany = 5001,
                      .flags = FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_IN,
                      .in_place = true});
}

TEST_CASE("strips are cut from either side, even the real one") {
  const Index tall = 700 * size_of(world()) + 1;
  for (const std::vector<Index>& n : {std::vector{tall, Index{98}}, {49, tall}, {tall, 13, 6}, {13, tall, 6}}) {
    for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
      const unsigned transposed = kind == Kind::c2r ? FFTW_MPI_TRANSPOSED_IN : FFTW_MPI_TRANSPOSED_OUT;
      check_against_fftw({.kind = kind, .n = n, .flags = FFTW_ESTIMATE | transposed, .in_place = true});
    }
  }
}

TEST_CASE("a bad problem gives no rank a plan") {
  CHECK(can_plan({.n = {8, 8}}));
  CHECK(can_plan({.n = {8, 8}, .howmany = 0}));
  CHECK_FALSE(can_plan({.n = {}}));
  CHECK_FALSE(can_plan({.n = {8, 0}}));
  CHECK_FALSE(can_plan({.n = {8, 8}, .howmany = -1}));
  CHECK_FALSE(can_plan({.n = {8, 8}, .in_block = -1}));
  CHECK_FALSE(can_plan({.n = {100, 8}, .out_block = 1}));
  CHECK_FALSE(can_plan({.n = {Index{1} << 40, Index{1} << 40}}));
  CHECK_FALSE(can_plan({.kind = Kind::r2c, .n = {8}}));
  CHECK_FALSE(can_plan({.kind = Kind::r2c, .n = {8, 8}, .flags = FFTW_MPI_TRANSPOSED_IN}));
  CHECK_FALSE(can_plan({.kind = Kind::r2r, .n = {8, 1}, .r2r_kinds = {FFTW_DHT, FFTW_REDFT00}}));
  const bool last = rank_in(world()) == size_of(world()) - 1;
  CHECK_FALSE(can_plan({.n = {8, last ? -8 : 8}}));
  CHECK(can_plan({.n = {8, last ? 9 : 8}}) == (size_of(world()) == 1));
}

TEST_CASE("wisdom is gathered and broadcast") {
  MpiCase problem{.n = {23, 10}, .flags = FFTW_MEASURE};
  CHECK(can_plan(problem));
  problem.flags |= FFTW_WISDOM_ONLY;
  ours().call("fftw_mpi_gather_wisdom", world());
  if (rank_in(world()) > 0) ours().call("fftw_forget_wisdom");
  CHECK(can_plan(problem) == (size_of(world()) == 1));
  ours().call("fftw_mpi_broadcast_wisdom", world());
  CHECK(can_plan(problem));
}

TEST_CASE("a program's own messages are left alone") {
  int mail = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&mail, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world(), &request);
  run_case(Maker::fftlift, {.n = {16, 16}});
  ours().call("fftw_mpi_gather_wisdom", world());
  const int letter = 42;
  MPI_Send(&letter, 1, MPI_INT, rank_in(world()), 0, world());
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(mail == letter);
}

// Rank 0 holds one row of two cells and sends the second. It takes 6 GiB over all ranks.
TEST_CASE("a cell may pass 2 GiB", "[.huge]") {
  const MpiCase problem{.kind = Kind::r2r, .n = {1, 2}, .howmany = (Index{1} << 28) + 1000, .transposition = true};
  const int rank = rank_in(world());
  std::vector<double> data(rank > 1 ? 1 : (2 - rank) * problem.howmany);
  for (std::size_t i = 0; i < data.size() && rank == 0; ++i) data[i] = static_cast<double>(i);
  void* plan = plan_case(Maker::fftlift, problem, data.data(), data.data());
  ours().call("fftw_execute", plan);
  ours().call("fftw_destroy_plan", plan);
  Index wrong = 0;
  for (Index i = 0; i < problem.howmany && rank < 2; ++i)
    wrong += data[i] == double(rank * problem.howmany + i) ? 0 : 1;
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace fftlift::testing
