// Dynamics that sum midpoints in a machine format, and add the error bound of word_formats.hpp.

#include <fmt/format.h>

#include <mutex>

#include "dynamics.hpp"
#include "nashcert/linalg/float_linear_solver.hpp"
#include "word_formats.hpp"

namespace nashcert::evaluation {
namespace {

/// Returns sum_i p[i] v[columns[i]] over `count` terms.
template <class Word, class Entry>
[[gnu::always_inline]] inline Entry sum_indexed_products(const Word* p, const Index* columns,
                                                         size_t count, const Entry* v) {
  Entry sum{};
  for (size_t i = 0; i < count; ++i) sum += p[i] * v[columns[i]];
  return sum;
}

/// Returns the number of rows in a parallel task that amortises its scheduling.
template <class Word>
size_t get_grain_size(size_t row_count, size_t term_count) {
  return 1 +
         (std::same_as<Word, double> ? 40'000 : 10'000) * row_count / (term_count + 8 * row_count);
}

/// Returns P v, or P' v for distributions.
template <class Entry>
std::vector<Entry> multiply_matrix(const SparseMatrix<double>& P, const std::vector<Entry>& v,
                                   Operand operand) {
  if (operand == Operand::values) {
    return parallel_tabulate(
        v.size(), get_grain_size<double>(v.size(), P.values.size()), [&](size_t s) {
          return sum_indexed_products(P.values.data() + P.row_offsets[s],
                                      P.column_indices.data() + P.row_offsets[s], P.row_length(s),
                                      v.data());
        });
  }
  std::vector<Entry> product(v.size());
  for (size_t s = 0; s < v.size(); ++s)
    P.for_each_in_row(s, [&product, mass = v[s]](Index t, double p) { product[t] += p * mass; });
  return product;
}

/// The parts of a ball in float64, which one pass over a matrix multiplies together.
struct BallParts {
  double midpoint = 0;
  double magnitude = 0;
  double radius = 0;
  /// The number of terms in a sum.
  double term_count = 0;

  void operator+=(const BallParts& other) {
    midpoint += other.midpoint;
    magnitude += other.magnitude;
    radius += other.radius;
    term_count += other.term_count;
  }
  friend BallParts operator*(double p, const BallParts& x) {
    return {p * x.midpoint, p * x.magnitude, p * x.radius, 1};
  }
};

template <class Ball>
std::vector<BallParts> split_balls(const std::vector<Ball>& v) {
  return parallel_tabulate(v.size(), task_size<Ball>, [&](size_t s) {
    const double midpoint = estimate_midpoint(v[s]);
    return BallParts{midpoint, std::abs(midpoint) + get_radius(v[s]), get_radius(v[s])};
  });
}

/// Returns the largest `part` of the entries of `v`, or infinity if one is NaN.
double find_max_part(const std::vector<BallParts>& v, double BallParts::* part) {
  double max_part = 0;
  for (const BallParts& x : v) {
    if (std::isnan(x.*part)) return std::numeric_limits<double>::infinity();
    max_part = std::max(max_part, x.*part);
  }
  return max_part;
}

/// Returns the largest ratio of radius to midpoint in `probabilities`. A radius below 1e-140 is
/// left to the formats' absolute errors.
template <class Ball>
double bound_relative_radius(std::span<const Ball> probabilities) {
  return std::ranges::max(parallel_tabulate(probabilities.size(), task_size<Ball>, [&](size_t i) {
    const double radius = get_radius(probabilities[i]);
    return radius > 1e-140 ? radius / std::abs(estimate_midpoint(probabilities[i])) : 0;
  }));
}

/// Stores `matrix` as the process's spare matrix if it has at most 8 million entries, and returns
/// the previous one. A training loop thereby reuses memory, whose page faults would add half to its
/// time.
SparseMatrix<double> exchange_spare_matrix(SparseMatrix<double> matrix) {
  static std::mutex mutex;
  static SparseMatrix<double> spare_matrix;
  constexpr size_t max_entry_count = 8'000'000;
  // The lock is only tried, since a process that was forked may have inherited it locked.
  const std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || matrix.values.capacity() > max_entry_count) return {};
  return std::exchange(spare_matrix, std::move(matrix));
}

template <class Format>
class RoundedDynamics final : public Dynamics<typename Format::Ball> {
  using Word = Format::Word;
  using Ball = Format::Ball;
  using Balls = std::vector<Ball>;
  static constexpr bool is_float = std::same_as<Word, double>;
  /// Covers the second-order terms of the error bounds, and their own rounding errors.
  static constexpr double safety_factor = 1.02;

 public:
  RoundedDynamics(Game game, const StepPolicies<Ball>& policies)
      : game_(std::move(game)), data_(game_.data()), format_(data_), policies_(policies) {
    for (const Player player : both_players) {
      policy_words_[player] = to_words(policies[player], 0);
      policy_error_ += bound_relative_radius(policies[player]);
    }
  }

  ~RoundedDynamics() override {
    if (float_matrix_) exchange_spare_matrix(std::move(*float_matrix_));
  }

  Balls compute_rewards() override {
    const int exponent = compute_scale_exponent(data_.max_abs_reward);
    const double error = bound_uniform_error(policy_error_, get_max_entry_count(), exponent);
    Balls rewards(game_.states());
    for_each_state<Ball>(game_, [&](size_t s) {
      Word sum{};
      for_each_weighted_entry(s, [&](size_t entry_index, Word weight) {
        sum += weight * format_.get_reward(entry_index, exponent);
      });
      rewards[s] = Format::to_ball(sum, exponent, error);
    });
    return rewards;
  }

  Balls compute_q(const Balls& v) override {
    const Ball gamma(game_.gamma().to_ball());
    const Balls discounted_values =
        compute_entries(v.size(), [&](size_t s) { return gamma * v[s]; });
    const std::vector<BallParts> parts = split_balls(discounted_values);
    const int exponent =
        compute_scale_exponent(data_.max_abs_reward + find_max_part(parts, &BallParts::magnitude));
    const std::vector<Word> words = to_words(discounted_values, exponent);
    const double error = bound_uniform_error(0, data_.max_successor_count + 1, exponent) +
                         safety_factor * find_max_part(parts, &BallParts::radius);
    Balls q(data_.state_action_count());
    parallel_for_ranges(q.size(), get_grain_size<Word>(q.size(), data_.next_state.size()),
                        [&](size_t begin, size_t end) {
                          std::vector<Word> sums = compute_expectations(begin, end, words);
                          for (size_t i = begin; i < end; ++i)
                            q[i] =
                                Format::to_ball(sums[i - begin] += format_.get_reward(i, exponent),
                                                exponent, error);
                        });
    return q;
  }

  Balls multiply(const Balls& v, Operand operand) override {
    const std::vector<BallParts> parts = split_balls(v);
    const std::vector<BallParts> sums = multiply_matrix(get_pattern(), parts, operand);
    const int exponent = compute_scale_exponent(std::max(
        find_max_part(parts, &BallParts::magnitude), find_max_part(sums, &BallParts::magnitude)));
    const double scale = std::ldexp(1.0, exponent);
    const auto bound_error = [&](size_t s, double term_count) {
      const size_t addition_count = get_max_entry_count() + static_cast<size_t>(sums[s].term_count);
      return safety_factor *
             (bound_relative_error(policy_error_, addition_count) * sums[s].magnitude +
              sums[s].radius + (term_count * Format::term_error + negligible_probability) * scale);
    };
    if constexpr (is_float) {
      const auto term_count = static_cast<double>(data_.next_state.size());
      return compute_entries(
          v.size(), [&](size_t s) { return Ball(sums[s].midpoint, bound_error(s, term_count)); });
    } else {
      const std::vector<Word> words = multiply_words(to_words(v, exponent), operand);
      const std::vector<double>& term_counts = get_term_counts(operand);
      return compute_entries(v.size(), [&](size_t s) {
        return Format::to_ball(words[s], exponent, bound_error(s, term_counts[s]));
      });
    }
  }

  const SparseMatrix<double>& get_pattern() override {
    if (!float_matrix_) float_matrix_ = build_float_matrix();
    return *float_matrix_;
  }

  ApproximateSolver<Ball> make_solver(const ChainSystem& system) override {
    struct SolverState {
      SparseMatrix<double> stopped_matrix;
      FloatLinearSolver solver;
    };
    const auto state = std::make_shared<SolverState>();
    if (!system.stop_states.empty())
      state->stopped_matrix = remove_stop_transitions(get_pattern(), system.stop_states);
    state->solver.set_borrowed_system(
        system.stop_states.empty() ? get_pattern() : state->stopped_matrix,
        system.discount.estimate(), system.operand == Operand::distributions);
    return [state](const Balls& b, double log2_tolerance) {
      const std::vector<double> v = state->solver.solve(
          compute_entries(b.size(), [&](size_t s) { return estimate_midpoint(b[s]); }),
          std::max(std::exp2(log2_tolerance), 1e-14));
      return to_points<Ball>(v);
    };
  }

 private:
  /// Bounds the total effect of the radii that bound_relative_radius ignores.
  static constexpr double negligible_probability = 1e-120;

  static std::vector<Word> to_words(std::span<const Ball> v, int exponent) {
    return parallel_tabulate(v.size(), task_size<Ball>,
                             [&](size_t i) { return Format::to_word(v[i], exponent); });
  }

  size_t get_max_entry_count() const {
    return game_.most_actions(Player::max) * game_.most_actions(Player::min);
  }

  double bound_relative_error(double input_error, size_t addition_count) const {
    const double error = input_error + format_.bound_relative_error(addition_count + 3);
    if (!(error < 1e-3))
      throw TooWide(fmt::format("the relative rounding error is {}; expected below 0.001", error));
    return error;
  }

  /// Bounds the error of a sum of `term_count` terms whose magnitudes sum to at most 2^exponent.
  double bound_uniform_error(double input_error, size_t term_count, int exponent) const {
    const double error = bound_relative_error(input_error, term_count) + negligible_probability +
                         static_cast<double>(term_count) * Format::term_error;
    return safety_factor * std::ldexp(error, exponent);
  }

  /// Calls visit(entry_index, x(a | s) f(b | s)) for each joint action with positive probability.
  template <class Visit>
  void for_each_weighted_entry(size_t s, const Visit& visit) const {
    const auto x = get_state_slice(game_, Player::max, s, policy_words_.max);
    const auto f = get_state_slice(game_, Player::min, s, policy_words_.min);
    for_each_played_entry(game_, policies_, s, [&](size_t entry_index, size_t a, size_t b) {
      visit(entry_index, x[a] * f[b]);
    });
  }

  /// Returns E v(s') after the joint action `entry_index`.
  Word compute_expectation(size_t entry_index, const std::vector<Word>& v) const {
    const size_t offset = data_.transition_offsets[entry_index];
    return sum_indexed_products(format_.probabilities().data() + offset,
                                data_.next_state.data() + offset,
                                data_.transition_offsets[entry_index + 1] - offset, v.data());
  }

  /// Applies compute_expectation to the indices from `begin` to `end` - 1.
  std::vector<Word> compute_expectations(size_t begin, size_t end,
                                         const std::vector<Word>& v) const {
    std::vector<Word> sums(end - begin);
    if constexpr (is_float) {
      if (data_.is_dense) {
        multiply_rows(&data_.float_probability[begin * v.size()], v, sums);
        return sums;
      }
    }
    for (size_t i = begin; i < end; ++i) sums[i - begin] = compute_expectation(i, v);
    return sums;
  }

  /// Returns P_{x,f} `v` or the product with the transpose, without forming that matrix.
  std::vector<Word> multiply_words(const std::vector<Word>& v, Operand operand) const {
    const Word* const p = format_.probabilities().data();
    std::vector<Word> product(v.size());
    if (operand == Operand::values) {
      parallel_for(v.size(), get_grain_size<Word>(v.size(), data_.next_state.size()),
                   [&](size_t s) {
                     for_each_weighted_entry(s, [&](size_t entry_index, Word weight) {
                       product[s] += weight * compute_expectation(entry_index, v);
                     });
                   });
      return product;
    }
    for (size_t s = 0; s < v.size(); ++s) {
      for_each_weighted_entry(s, [&](size_t entry_index, Word weight) {
        const Word mass = weight * v[s];
        for (const size_t i : data_.transition_indices(entry_index))
          product[data_.next_state[i]] += p[i] * mass;
      });
    }
    return product;
  }

  SparseMatrix<double> build_float_matrix() const {
    const double* const p = data_.float_probability.data();
    const size_t n = game_.states();
    const auto fill_row = [&](size_t s, SparseRowAccumulator<double>& row) {
      for_each_weighted_entry(s, [&](size_t entry_index, Word word) {
        const double weight = Format::to_double(word);
        if (data_.is_dense) return row.add_dense_row(weight, {p + entry_index * n, n});
        for (const size_t i : data_.transition_indices(entry_index))
          row(data_.next_state[i], weight * p[i]);
      });
    };
    return build_sparse_matrix<double>(
        n, n, [&](size_t s) { return game_.successors(s).size(); }, fill_row,
        exchange_spare_matrix({}));
  }

  /// Returns the number of the game's transitions that each entry of a product sums.
  const std::vector<double>& get_term_counts(Operand operand) {
    std::vector<double>& counts = operand == Operand::values ? outgoing_counts_ : incoming_counts_;
    if (!counts.empty()) return counts;
    counts.resize(game_.states());
    if (operand == Operand::values) {
      for (size_t s = 0; s < counts.size(); ++s)
        counts[s] = static_cast<double>(game_.successors(s).size());
    } else {
      for (const Index t : data_.next_state) ++counts[t];
    }
    return counts;
  }

  Game game_;
  const GameData& data_;
  Format format_;
  StepPolicies<Ball> policies_;
  PerPlayer<std::vector<Word>> policy_words_;
  /// The sum of the relative radii of the two policies.
  double policy_error_ = 0;
  /// P_{x,f} in float64. In fixed point, it serves only the unproved solver and the error bounds.
  std::optional<SparseMatrix<double>> float_matrix_;
  std::vector<double> outgoing_counts_;
  std::vector<double> incoming_counts_;
};

}  // namespace

std::unique_ptr<Dynamics<FloatBall>> make_float_dynamics(const Game& game,
                                                         const StepPolicies<FloatBall>& policies) {
  return std::make_unique<RoundedDynamics<FloatFormat>>(game, policies);
}

std::unique_ptr<Dynamics<Real>> make_fixed_dynamics(const Game& game,
                                                    const StepPolicies<Real>& policies) {
  return std::make_unique<RoundedDynamics<FixedFormat>>(game, policies);
}

}  // namespace nashcert::evaluation
