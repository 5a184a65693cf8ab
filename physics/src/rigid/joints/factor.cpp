#include "rigid/joints/factor.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// Each row's slack, as a share of its own diagonal. Floats cannot resolve much less.
constexpr float kSlackShare = 2e-5F;

/// How one block's impulses change another's speeds, by moving a body of unit mass.
M3 linear_coupling(const RowBlock& row, const RowBlock& column) {
  if (row.form == RowBlock::Form::kPoint && column.form == RowBlock::Form::kPoint)
    return identity();
  return times_transposed(row.form == RowBlock::Form::kPoint ? identity() : row.linear,
                          column.form == RowBlock::Form::kPoint ? identity() : column.linear);
}

void assemble(const JointGroup& group, RowBlock* blocks, M3* cells) {
  const std::size_t count = group.blocks();
  for (std::size_t i = 0; i < count; ++i) {
    RowBlock& block = blocks[i];
    block.idle = sum(block.active) == 0;
    if (block.idle) continue;
    const M3 turning = block.angular[0] * block.response[0] + block.angular[1] * block.response[1];
    const float inverse_mass = block.form == RowBlock::Form::kTurn
                                   ? 0
                                   : block.bodies[0]->inverse_mass + block.bodies[1]->inverse_mass;
    const V3 moving = V3{inverse_mass, inverse_mass, inverse_mass, 0};
    const V3 own = V3{turning.x[0], turning.y[1], turning.z[2], 0} + moving;
    block.slack = own * kSlackShare + V3{1e-24F, 1e-24F, 1e-24F, 0};
    cells[i] = turning + diagonal(moving + block.slack + block.compliance);
  }
  std::fill(cells + count, cells + group.rows.size(), M3{});
  for (const JointGroup::Coupling& coupling : group.couplings) {
    const RowBlock &row = blocks[coupling.row], &column = blocks[coupling.column];
    if (row.idle || column.idle) continue;
    M3 cell = cells[coupling.cell] +
              row.angular[coupling.row_side] * column.response[coupling.column_side];
    if (row.form != RowBlock::Form::kTurn && column.form != RowBlock::Form::kTurn) {
      const float inverse_mass = row.bodies[coupling.row_side]->inverse_mass;
      cell = cell + linear_coupling(row, column) *
                        (coupling.row_side == coupling.column_side ? inverse_mass : -inverse_mass);
    }
    cells[coupling.cell] = cell;
  }
}

/// The U for which U times its transpose is the inverse of `m`, over the active rows.
M3 inverse_root(const M3& m, const RowBlock& block) {
  const float first = block.active[0] / std::max(m.x[0], block.slack[0]);
  const float y_by_x = m.x[1] * first, z_by_x = m.x[2] * first;
  const float second = block.active[1] / std::max(m.y[1] - y_by_x * m.x[1], block.slack[1]);
  const float rest = m.y[2] - y_by_x * m.x[2], z_by_y = rest * second;
  const float third =
      block.active[2] / std::max(m.z[2] - z_by_x * m.x[2] - z_by_y * rest, block.slack[2]);
  return {V3{std::sqrt(first), 0, 0, 0}, V3{-y_by_x, 1, 0, 0} * std::sqrt(second),
          V3{y_by_x * z_by_y - z_by_x, -z_by_y, 1, 0} * std::sqrt(third)};
}

}  // namespace

void factor(const JointGroup& group, RowBlock* blocks, M3* cells) {
  assemble(group, blocks, cells);
  const std::uint16_t *update = group.updates.data(), *rows = group.rows.data();
  for (std::size_t column = 0; column < group.blocks(); ++column) {
    const std::size_t begin = group.columns[column], end = group.columns[column + 1];
    if (blocks[column].idle) {
      update += (end - begin) * (end - begin + 1) / 2;
      continue;
    }
    const M3 root = cells[column] = inverse_root(cells[column], blocks[column]);
    for (std::size_t cell = begin; cell < end; ++cell) {
      const M3& m = cells[cell];
      cells[cell] = {m.x * splat<0>(root.x), m.x * splat<0>(root.y) + m.y * splat<1>(root.y),
                     m * root.z};
    }
    for (std::size_t upper = begin; upper < end; ++upper) {
      if (blocks[rows[upper]].idle) {
        update += end - upper;
        continue;
      }
      const M3 pivot = cells[upper];
      for (std::size_t lower = upper; lower < end; ++lower, ++update) {
        cells[*update] = cells[*update] - times_transposed(cells[lower], pivot);
      }
    }
  }
}

float solve_rows(const JointGroup& group, RowBlock* blocks, const M3* cells, Pass pass,
                 V3* scratch) {
  const std::size_t count = group.blocks();
  const std::uint16_t *columns = group.columns.data(), *rows = group.rows.data();
  V3 worst{};
  for (std::size_t i = 0; i < count; ++i) {
    const RowBlock& block = blocks[i];
    scratch[i] = V3{};
    if (block.idle) continue;
    scratch[i] = block.target - block.speeds() - block.compliance * block.impulse;
    if (pass == Pass::kPush) scratch[i] += block.bias - block.slack * block.impulse;
    worst = greater(worst, scratch[i] * scratch[i] * block.active);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (blocks[i].idle) continue;
    const V3 part = scratch[i] = transposed(cells[i]) * scratch[i];
    for (std::size_t cell = columns[i]; cell < columns[i + 1]; ++cell) {
      scratch[rows[cell]] -= cells[cell] * part;
    }
  }
  for (std::size_t i = count; i-- > 0;) {
    RowBlock& block = blocks[i];
    if (block.idle) {
      scratch[i] = V3{};
      continue;
    }
    V3 part = scratch[i];
    for (std::size_t cell = columns[i]; cell < columns[i + 1]; ++cell) {
      part -= transposed(cells[cell]) * scratch[rows[cell]];
    }
    const V3 change = scratch[i] = cells[i] * part;
    block.impulse += change;
    block.apply(change);
  }
  return std::sqrt(sum(worst));
}

}  // namespace pileup::rigid
