#include "pileup/base/version.h"

namespace pileup {

std::string_view version() { return PILEUP_VERSION; }

}  // namespace pileup
