#pragma once

#include "rigid/joints/joint_rows.h"

namespace pileup::rigid {

/// The joints of one island. Each group is solved exactly, so mass ratios and the length of a
/// chain do not make it stretch.
class JointSolver {
 public:
  explicit JointSolver(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t joints, std::size_t cells);
  void load(RigidScene& scene, std::span<const std::uint32_t> groups);
  /// Starts a sub-step. Returns whether some error is large enough to need relaxing after.
  bool linearise();
  /// Applies the last sub-step's impulses.
  void warm_start();
  struct JointSweep {
    float changed = 0;      ///< As for contacts, among split groups; others are solved exactly.
    bool switched = false;  ///< Whether a row changed what it does.
  };
  JointSweep solve(Pass pass);
  /// Sets each body's `tension`.
  void measure_tension();
  /// After the bodies' inertias have changed.
  void forget_factors();
  /// What motors and springs did in this sub-step, in J.
  float work() const;
  void list_impulses(std::vector<float*>& impulses);
  bool empty() const { return joints_.empty(); }
  bool has_split_group() const { return split_; }
  /// Just before the bodies move.
  void advance();

  struct JointOutcome {
    bool motorised = false;
    bool broke = false;
    bool driving = false;    ///< Whether a motor is turning its joint, however slowly.
    bool rejoining = false;  ///< Whether a joint is drawing its bodies together.
  };
  JointOutcome store();
  /// After store(), moves the bodies to close any gap that a violent tick has left.
  void close_gaps();
  float widest_gap() const;

 private:
  struct Group {
    const JointGroup* plan = nullptr;
    std::span<JointRows> joints;
    RowBlock* blocks = nullptr;
    M3* cells = nullptr;
    bool breakable = false, has_axes = false;
    bool factored = false;
  };

  /// Moves the bodies by their velocities. Returns the gap that is left, or 0 if no step helps.
  float take_closing_step(float gap);
  /// Whether any row changed what it does, so that the group must be solved again.
  bool review(const Group& group, Pass pass);

  SolverBodies& bodies_;
  bool split_ = false;
  float turn_since_factors_ = 0;  ///< The most that any body has made, in radians.
  std::vector<Group> groups_;
  std::vector<JointRows> joints_;
  std::vector<JointAxis> axes_;
  std::vector<RowBlock> blocks_;
  std::vector<M3> cells_;
  std::vector<V3> scratch_;
  std::vector<std::array<V3, 2>> saved_;
};

}  // namespace pileup::rigid
