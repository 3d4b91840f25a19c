#pragma once

#include "bindings.hpp"

namespace nashcert::python {

/// The argument of a Python claim. It is valid only during the call that it was created for.
class Case {
 public:
  Case(Experiment& experiment, Evidence& evidence)
      : experiment_(&experiment), evidence_(&evidence) {}

  /// Makes every later use of the case throw InputError.
  void invalidate() { experiment_ = nullptr; }

  /// Returns a case that computes quantities of `game`, unnormalised, and rejects assertions.
  Case with_game(const Game& game) const {
    auto auxiliary = std::make_shared<AuxiliaryExperiment>(experiment(), game);
    Case result(auxiliary->experiment, *evidence_);
    result.evidence_ = nullptr;
    result.accessed_inputs_ = accessed_inputs_;
    result.auxiliary_ = std::move(auxiliary);
    return result;
  }

  /// Returns the flags of the inputs that the claim has read, shared with the cases from with_game.
  UsedInputs& accessed_inputs() const { return *accessed_inputs_; }

  Experiment& experiment() const {
    if (experiment_ == nullptr)
      throw InputError(
          "case was used after its claim has returned; expected uses only inside the claim "
          "function");
    return *experiment_;
  }

  const Game& game() const { return experiment().game(); }

  Evidence& evidence() const {
    experiment();
    if (evidence_ == nullptr) {
      throw InputError(
          "an assertion was called on the result of case.on(game), which only computes quantities; "
          "expected assertions only on the case parameter of the claim function");
    }
    return *evidence_;
  }

 private:
  /// An experiment on another game, with the parameter values and precision of `parent`.
  struct AuxiliaryExperiment {
    AuxiliaryExperiment(const Experiment& parent, const Game& game)
        : paper(without_recast(parent.paper())),
          experiment(paper, {game, parent.instance().choices}, false, parent.digits(),
                     game.objective()) {}

    static Paper without_recast(Paper paper) {
      paper.recast = {};
      return paper;
    }

    Paper paper;
    Experiment experiment;
  };

  std::shared_ptr<AuxiliaryExperiment> auxiliary_;
  std::shared_ptr<UsedInputs> accessed_inputs_ = std::make_shared<UsedInputs>(false, false, false);
  Experiment* experiment_;
  Evidence* evidence_;
};

/// Adds the methods that compute values, operators and gradients to `case_class`.
void bind_case_quantities(Class<Case>& case_class);

}  // namespace nashcert::python
