#pragma once

#include <array>
#include <vector>

#include "pileup/physics/joints.h"
#include "rigid/joints/joint_model.h"
#include "rigid/pools.h"

namespace pileup::rigid {

/// What decides the impulse along a joint's free axis.
enum class AxisState : std::uint8_t {
  kLowerLimit,
  kBelowMotor,  ///< The motor, if there is one, pushes forward as hard as it can.
  kAtMotor,
  kAboveMotor,
  kUpperLimit,
};

struct JointRecord {
  std::array<std::uint32_t, 2> bodies{};
  std::array<EndLinks, 2> links;
  std::uint32_t group = kNone;
  bool broken = false;
  bool parted = false;    ///< Its ends have not met since it was added or restored.
  bool breaking = false;  ///< It gave way in this tick.
  std::array<AxisState, 3> states{};
  std::array<float, 3> angles{};  ///< Of its free angular rows.
  std::array<Vec3, 2> forces;     ///< Of its linear and angular rows, in the last sub-step.
  /// The ends' frames from each body's centre of mass, in its own frame. Unused for the world.
  std::array<Vec3, 2> arms;
  JointLoad load;
  std::array<JointEnd, 2> ends;
  JointDef def;
};

/// Joints that are solved together exactly, and the pattern of their sparse Cholesky factor.
///
/// Rows come in blocks of three. Matrix cells 0 to blocks - 1 are the diagonal; the rest lie below
/// it, column by column.
struct JointGroup {
  /// Two blocks that act on one moving body.
  struct Coupling {
    std::uint16_t cell = 0;
    std::uint16_t row = 0, column = 0;
    std::uint8_t row_side = 0, column_side = 0;
  };

  std::vector<std::uint32_t> joints;   ///< In the order of their blocks.
  std::vector<std::uint16_t> columns;  ///< Each column's first cell, and then the number of cells.
  std::vector<std::uint16_t> rows;     ///< Of each cell.
  std::vector<Coupling> couplings;
  /// For each column and each two cells in it, the cell that their product is taken from.
  std::vector<std::uint16_t> updates;
  bool split = false;          ///< Whether it is only a part of the joints that are linked.
  bool dense = false;          ///< Whether it is dear to factor.
  std::uint64_t gathered = 0;  ///< The last tick that put it in an island.

  std::size_t blocks() const { return columns.size() - 1; }
};

}  // namespace pileup::rigid
