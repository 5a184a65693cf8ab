#pragma once

#include "rigid/joints/joint_axis.h"

namespace pileup::rigid {

/// Turns one joint into rows, for one tick, as its JointModel says.
class JointRows {
 public:
  /// `blocks` has JointModel::blocks() places, and `axes` room for kMaxAxes more.
  void load(const RigidScene& scene, JointRecord& joint, SolverBodies& bodies, RowBlock* blocks,
            std::vector<JointAxis>& axes);
  static constexpr std::size_t kMaxAxes = 2;

  /// Sets the rows up for the bodies' present poses. Returns the square of the greatest error.
  float linearise(float step);
  /// As joint_gap().
  V3 gap() const;
  /// After linearise(), makes the rows ask for the move that closes the gap, and for no other.
  void aim_to_close() const;
  /// Its load over the most that it can bear; 0 if it cannot break.
  float strain(float step) const;
  /// Lets go, having given what it could bear in this sub-step.
  void give_way(float step);
  void add_tension(float step) const;
  void store(float step) const;

  std::span<JointAxis> axes() const { return joint_->breaking ? std::span<JointAxis>{} : axes_; }
  bool breakable() const { return breakable_; }
  bool breaking() const { return joint_->breaking; }
  bool parted() const { return joint_->parted; }

 private:
  void load_axes(const RigidScene& scene, std::vector<JointAxis>& axes, float step);
  V3 offset(V3 arm_a, V3 arm_b) const;
  float linearise_point(float step);
  float linearise_slide(const M3& frame, float step);
  float linearise_turn(const WideQuat& frame_a, const M3& basis_a, float step);
  JointLoad load_at(float step) const;

  std::array<V3, 2> arms_;  ///< In the solver bodies' frames, as are `frames_`.
  V3 between_;              ///< From the start of a's arm to that of b's, when the tick began.
  RowBlock* blocks_ = nullptr;
  JointRecord* joint_ = nullptr;
  std::span<JointAxis> axes_;
  const JointModel* model_ = nullptr;
  bool breakable_ = false;

  std::array<V3, 2> bending_;  ///< The geometric stiffness that a newton gives each body.
  std::array<WideQuat, 2> frames_;
};

}  // namespace pileup::rigid
