/// @file
/// Definitions of the symbols that the claims of several papers use. A claim appends them to its
/// statement, so that the statement can be read without any other page.

#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace nashcert {

/// Appends the definitions of a statement's symbols to the statement.
/// @param statement The statement, with mathematics between backticks.
/// @param definitions Complete sentences, such as the constants of the namespace `notation`.
/// @return `statement`, followed by "Notation:" and the definitions in the given order.
inline std::string append_notation(std::string statement,
                                   std::initializer_list<std::string_view> definitions) {
  statement += " Notation:";
  for (const std::string_view definition : definitions) statement.append(" ").append(definition);
  return statement;
}

/// Sentences that define symbols, for append_notation.
namespace notation {

/// Defines L.
inline constexpr std::string_view L = "`L = 1/(1 - gamma)` is the effective horizon.";

/// Defines sigma.
inline constexpr std::string_view sigma =
    "`sigma` is the start distribution that the algorithms optimise.";

/// Defines sigma, and the mean of a function under sigma.
inline constexpr std::string_view sigma_mean =
    "`sigma` is the start distribution that the algorithms optimise, and `v(sigma)` is the mean of "
    "a function `v` under `sigma`.";

/// Defines rho, and the mean of a function under rho.
inline constexpr std::string_view rho_mean =
    "`rho` is the distribution under which the optimality gap is measured, and `v(rho)` is the "
    "mean of a function `v` under `rho`.";

/// Defines the value of a policy pair.
inline constexpr std::string_view pair_value =
    "`V^{x,f}` is the value of the policy pair `(x, f)`.";

/// Defines the value of a policy pair, and the value of a max policy against a best response.
inline constexpr std::string_view guarantee =
    "`V^{x,f}` is the value of a policy pair, and `V^x = min_f V^{x,f}` is the value of `x` "
    "against a best response.";

/// Defines the stage game of a value function.
inline constexpr std::string_view stage_game =
    "The stage game of a value function `v` at a state is the matrix game whose payoff is the "
    "reward plus `gamma` times the expected `v` of the next state.";

/// Defines Shapley's operator T. It uses the term that `stage_game` defines.
inline constexpr std::string_view shapley_operator =
    "`T` is Shapley's operator: `(T v)(s)` is the value of the stage game of `v` at state `s`.";

/// Defines the sup norm.
inline constexpr std::string_view sup_norm = "`||v||` is the largest absolute entry of `v`.";

/// Defines the largest ratio of two distributions.
inline constexpr std::string_view largest_ratio =
    "`||p/q||` is the largest ratio of an entry of `p` to the same entry of `q`.";

/// Defines nA and nB.
inline constexpr std::string_view action_counts =
    "`nA` and `nB` are the largest numbers of actions that the max player and the min player have "
    "at a state.";

/// Defines KL.
inline constexpr std::string_view kl = "`KL` is the Kullback-Leibler divergence.";

/// Defines the concentrability coefficient c(j).
inline constexpr std::string_view concentrability =
    "The concentrability coefficient `c(j)` is the largest ratio, over all states and policies, of "
    "a state's probability after `j` time steps from `rho` to its probability under `sigma`.";

}  // namespace notation
}  // namespace nashcert
