// An example adapter for `nashcert conform` that depends only on simdjson. It evaluates policies
// and computes best responses by value iteration. Replace these solvers with the ones to test.
//
//     c++ -std=c++23 -O2 examples/adapters/adapter.cpp -lsimdjson -o adapter
//     nashcert conform -- ./adapter

#include <simdjson.h>

#include <algorithm>
#include <iostream>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace {

using Numbers = std::vector<double>;
using simdjson::dom::element;

Numbers to_numbers(element list) {
  Numbers numbers;
  for (const element entry : list.get_array()) numbers.push_back(entry.get_double());
  return numbers;
}

/// Returns sum_a x(a | s) (r(s, a, b) + gamma sum_t P(t | s, a, b) v(t)) for each action b.
Numbers compute_mean_q(element request, size_t s, const Numbers& v) {
  const double gamma = request["discount"];
  const Numbers x = to_numbers(request["max_policy"].at(s));
  Numbers q(request["reward"].at(s).at(0).get_array().size());
  for (size_t a = 0; a < x.size(); ++a) {
    for (size_t b = 0; b < q.size(); ++b) {
      const Numbers p = to_numbers(request["transition"].at(s).at(a).at(b));
      const double r = request["reward"].at(s).at(a).at(b);
      q[b] += x[a] * (r + gamma * std::inner_product(p.begin(), p.end(), v.begin(), 0.0));
    }
  }
  return q;
}

/// Returns V^x if `is_best_response` is set, and V^{x,f} otherwise, by Gauss-Seidel sweeps.
Numbers compute_values(element request, bool is_best_response) {
  Numbers v(request["reward"].get_array().size());
  for (int sweep = 0; sweep < 3000; ++sweep) {
    for (size_t s = 0; s < v.size(); ++s) {
      const Numbers q = compute_mean_q(request, s, v);
      v[s] = is_best_response
                 ? std::ranges::min(q)
                 : std::inner_product(q.begin(), q.end(),
                                      to_numbers(request["min_policy"].at(s)).begin(), 0.0);
    }
  }
  return v;
}

void handle_request(element request) {
  const std::string_view task = request["task"];
  if (task != "policy-evaluation" && task != "best-response") {
    std::cout << R"({"unsupported": true})";
    return;
  }
  const char* separator = R"({"value": [)";
  for (const double v : compute_values(request, task == "best-response"))
    std::cout << std::exchange(separator, ", ") << v;
  std::cout << "]}";
}

}  // namespace

int main() {
  simdjson::dom::parser parser;
  std::cout.precision(std::numeric_limits<double>::max_digits10);
  for (std::string line; std::getline(std::cin, line);) {
    handle_request(parser.parse(line));
    std::cout << '\n' << std::flush;
  }
}
