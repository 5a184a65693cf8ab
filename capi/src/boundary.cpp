#include "boundary.h"

#include <array>
#include <cstdio>

#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/base/version.h"

namespace pileup::capi {
namespace {

/// Fixed, so that reporting a lack of memory needs none.
thread_local std::array<char, 1024> last_error{};

pileup_status report(pileup_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

pileup_status status_of_exception() noexcept {
  try {
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      const bool input = dynamic_cast<const InputError*>(&error) != nullptr;
      return report(input ? PILEUP_BAD_INPUT : PILEUP_SYSTEM_ERROR,
                    plain_text(error.what(), last_error.size() - 1).c_str());
    }
  } catch (const std::bad_alloc&) {
    return report(PILEUP_NO_MEMORY, "out of memory");
  } catch (...) {
    return report(PILEUP_SYSTEM_ERROR, "an unknown failure");
  }
}

extern "C" {

const char* pileup_error_message() { return last_error.data(); }

const char* pileup_version() {
  static const std::string kVersion(version());
  return kVersion.c_str();
}

pileup_status pileup_log_to_standard_error() {
  return guarded([] { log::to_standard_error(); });
}

}  // extern "C"
}  // namespace pileup::capi
