#include <iostream>
#include <nashcert/nashcert.hpp>

int main() {
  const nashcert::Game game = nashcert::generate("purgatory");
  const nashcert::Solution solution = nashcert::solve(game, 40);
  std::cout << nashcert::proved_places(solution.value()[0], 30) << '\n';
  return nashcert::verify(game, solution) ? 1 : 0;  // verify returns the first violation, if any.
}
