#pragma once

#include "rigid/solver_body.h"

namespace pileup::rigid {

/// Speeds up sweeps that converge slowly, by the nonsmooth nonlinear conjugate gradient method.
/// Each sweep passes only a light body's worth of momentum to a heavy one that rests on it, so
/// plain sweeps must be as many as the mass ratio; with this, about its square root.
class ConjugateSweeps {
 public:
  explicit ConjugateSweeps(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t impulses) {
    make_room(values_, impulses + 6 * bodies_.capacity());
    make_room(history_, values_.capacity());
  }
  /// `list_impulses(values)` adds where each row keeps its impulse. Velocities are linear in those,
  /// and so are carried along.
  template <class ListImpulses>
  void start(const ListImpulses& list_impulses) {
    values_.clear();
    list_impulses(values_);
    impulses_ = values_.size();
    for (SolverBody& body : bodies_.moving()) {
      list_lanes(body.velocity, values_);
      list_lanes(body.spin, values_);
    }
    history_.resize(values_.size());
    restart();
  }
  void restart() {
    for (std::size_t i = 0; i < values_.size(); ++i) history_[i] = {*values_[i], 0};
    last_squared_ = 0;
  }
  /// Between two sweeps. It may break the impulses' bounds, which the next sweep mends.
  void extrapolate() {
    float squared = 0;
    for (std::size_t i = 0; i < impulses_; ++i) {
      const float change = *values_[i] - history_[i].before;
      squared += change * change;
    }
    const float beta = squared < last_squared_ ? squared / last_squared_ : 0;
    last_squared_ = squared;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      auto& [before, direction] = history_[i];
      *values_[i] += beta * direction;
      direction = *values_[i] - before;
      before = *values_[i];
    }
  }

 private:
  struct ValueHistory {
    float before = 0, direction = 0;
  };

  SolverBodies& bodies_;
  std::vector<float*> values_;
  std::vector<ValueHistory> history_;
  std::size_t impulses_ = 0;
  float last_squared_ = 0;
};

}  // namespace pileup::rigid
