// Benchmarks of the C++ interface and of FLINT and Arb. bench/compare.py computes the time ratios.
// NASHCERT_BENCH_SEED and NASHCERT_BENCH_THREADS set the seed and the number of threads.

#include <benchmark/benchmark.h>

#include <cstdlib>

#include "nashcert/nashcert.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/zhao/population.hpp"

#if __FLINT_RELEASE >= 30000
#include <flint/arb_mat.h>
#else
#include <arb_mat.h>
#endif

namespace nashcert {
namespace {

std::uint64_t read_environment_count(const char* variable_name) {
  const char* text = std::getenv(variable_name);
  return text == nullptr ? 0 : parse_count(text);
}

Game make_garnet_game(size_t state_count, size_t action_count, size_t successor_count) {
  return generate(
      "garnet",
      {{{"states", state_count}, {"actions", action_count}, {"successors", successor_count}},
       ratio(99, 100),
       read_environment_count("NASHCERT_BENCH_SEED")});
}

/// The policy evaluation system (I - gamma P) v = r, assembled in FLINT matrices before timing.
class EvaluationProblem {
 public:
  static constexpr slong state_count = 500;

  EvaluationProblem()
      : game(make_garnet_game(state_count, 3, 3)),
        x(make_uniform_policy(game, Player::max)),
        f(make_uniform_policy(game, Player::min)) {
    const MarkovChain chain(Mdp(game, Player::min, x), f);
    fmpq_mat_init(&A, state_count, state_count);
    fmpq_mat_init(&r, state_count, 1);
    fmpq_mat_init(&v, state_count, 1);
    const auto set_entry = [](fmpq* entry, const Real& number) {
      const Fraction value = number.to_fraction();
      fmpq_set_fmpz_frac(entry, value.numerator.raw(), value.denominator.raw());
    };
    fmpq_mat_one(&A);
    for (Index s = 0; s < state_count; ++s) {
      set_entry(fmpq_mat_entry(&r, s, 0), chain.r[s]);
      chain.P.for_each_in_row(s, [&](Index t, const Real& p) {
        set_entry(fmpq_mat_entry(&A, s, t), (s == t ? 1 : 0) - game.gamma() * p);
      });
    }
  }
  EvaluationProblem(const EvaluationProblem&) = delete;
  EvaluationProblem& operator=(const EvaluationProblem&) = delete;
  ~EvaluationProblem() {
    for (fmpq_mat_struct* matrix : {&A, &r, &v}) fmpq_mat_clear(matrix);
  }

  /// Fails the benchmark unless `value[0]` is within 1e-100 of FLINT's exact solution.
  void require_agreement(benchmark::State& state, const Vector& value) {
    fmpq_mat_solve(&v, &A, &r);
    const fmpq* expected = fmpq_mat_entry(&v, 0, 0);
    if (!surely_at_most(abs(value[0] - ratio(Integer(&expected->num), Integer(&expected->den))),
                        negative_power_of_ten(100))) {
      state.SkipWithError(("value[0] is " + proved_places(value[0], 100) +
                           "; expected FLINT's exact solution to within 1e-100")
                              .c_str());
    }
  }

  Game game;
  Policy x;
  Policy f;
  fmpq_mat_struct A{};
  fmpq_mat_struct r{};
  fmpq_mat_struct v{};
};

void benchmark_exact_evaluation(benchmark::State& state) {
  EvaluationProblem problem;
  const PrecisionScope scope(compute_initial_precision(100));
  Vector v;
  while (state.KeepRunning())
    v = policy_value(problem.game, problem.x, problem.f, Exactness::insisted);
  problem.require_agreement(state, v);
}

void benchmark_flint_evaluation(benchmark::State& state) {
  EvaluationProblem problem;
  while (state.KeepRunning()) fmpq_mat_solve(&problem.v, &problem.A, &problem.r);
}

void benchmark_enclosed_evaluation(benchmark::State& state) {
  EvaluationProblem problem;
  const PrecisionScope scope(compute_initial_precision(100));
  Vector v;
  while (state.KeepRunning()) v = policy_value(problem.game, problem.x, problem.f);
  problem.require_agreement(state, v);
}

void benchmark_arb_evaluation(benchmark::State& state) {
  const EvaluationProblem problem;
  constexpr slong precision_bits = 352;
  arb_mat_struct A;
  arb_mat_struct r;
  arb_mat_struct v;
  arb_mat_init(&A, EvaluationProblem::state_count, EvaluationProblem::state_count);
  arb_mat_init(&r, EvaluationProblem::state_count, 1);
  arb_mat_init(&v, EvaluationProblem::state_count, 1);
  arb_mat_set_fmpq_mat(&A, &problem.A, precision_bits);
  arb_mat_set_fmpq_mat(&r, &problem.r, precision_bits);
  while (state.KeepRunning()) arb_mat_solve(&v, &A, &r, precision_bits);
  for (arb_mat_struct* matrix : {&A, &r, &v}) arb_mat_clear(matrix);
}

/// Times Algorithm 1 at 256 bits. bench/compare.py runs its mpmath peer with the same parameters.
void benchmark_algorithm_1(benchmark::State& state) {
  const Game game = make_garnet_game(5, 3, 3).with_setting({.discount = ratio(9, 10)});
  const PrecisionScope scope(256);
  const Parameters parameters{.outer = 3, .steps = 100, .greedy_steps = 100};
  Vector V;
  while (state.KeepRunning())
    V = run_population_npg(game, Algorithm::population, parameters, {}).back().value;
  state.SetLabel(proved_places(V[0], 30));
}

/// Times the sampling loops of Algorithms 3 and 4. Each sample counts as one processed item.
void benchmark_sampling(benchmark::State& state) {
  const Game game = make_garnet_game(5, 3, 3).with_setting({.discount = ratio(9, 10)});
  GameSimulator simulator(game);
  constexpr std::int64_t sample_count = 20'000;
  OnlineSampler sampler(simulator, {.samples = sample_count, .greedy_samples = sample_count}, {});
  SampledPolicyPair policy_pair{
      sampler.make_policy(Player::max, make_uniform_policy(game, Player::max)),
      sampler.make_policy(Player::min, make_uniform_policy(game, Player::min))};
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(sampler.compute_iteration_direction(policy_pair));
    benchmark::DoNotOptimize(
        sampler.compute_greedy_direction(policy_pair, Player::max, &policy_pair));
  }
  state.SetItemsProcessed(state.iterations() * 2 * sample_count);
}

void benchmark_solve_garnet(benchmark::State& state) {
  const Game game = make_garnet_game(10'000, 5, 5);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(solve(game, static_cast<int>(state.range(0))));
}

}  // namespace
}  // namespace nashcert

int main(int argc, char** argv) {
  using benchmark::RegisterBenchmark;
  nashcert::set_thread_count(nashcert::read_environment_count("NASHCERT_BENCH_THREADS"));
  RegisterBenchmark("exact_evaluation", nashcert::benchmark_exact_evaluation)->UseRealTime();
  RegisterBenchmark("exact_evaluation_peer", nashcert::benchmark_flint_evaluation)->UseRealTime();
  RegisterBenchmark("enclosed_evaluation", nashcert::benchmark_enclosed_evaluation)->UseRealTime();
  RegisterBenchmark("enclosed_evaluation_peer", nashcert::benchmark_arb_evaluation)->UseRealTime();
  RegisterBenchmark("algorithm_1", nashcert::benchmark_algorithm_1)->UseRealTime();
  RegisterBenchmark("sampling", nashcert::benchmark_sampling)->UseRealTime();
  RegisterBenchmark("solve_garnet", nashcert::benchmark_solve_garnet)
      ->Arg(8)
      ->Arg(50)
      ->UseRealTime();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
