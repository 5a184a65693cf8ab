// Solves all the rows of a group at once, by a sparse Cholesky factor in 3 x 3 blocks.
#pragma once

#include "rigid/joints/row_block.h"

namespace pileup::rigid {

/// Fills `cells`, which has a place for each of the group's, from the blocks as they stand.
void factor(const JointGroup& group, RowBlock* blocks, M3* cells);

/// Changes the blocks' impulses, and their bodies' velocities, to satisfy every active row.
/// `scratch` has a place for each block. Returns the greatest error in a speed that it found.
float solve_rows(const JointGroup& group, RowBlock* blocks, const M3* cells, Pass pass,
                 V3* scratch);

}  // namespace pileup::rigid
