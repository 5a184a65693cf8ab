#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pileup/server/options.h"
#include "pileup/transport/connection.h"
#include "pileup/transport/keys.h"
#include "pileup/wire/messages.h"

namespace pileup::core {

struct Refusal {
  transport::Reason reason = transport::Reason::kUnknown;
  std::string text;
};

struct AccessDecision {
  std::optional<Refusal> refusal;
  Role role = Role::kPlayer;
};

/// Decides from a player's key, password and ticket whether they may join, and in what role.
class AccessPolicy {
 public:
  /// Throws InputError, naming the setting, for a malformed key.
  explicit AccessPolicy(const ServerSettings& settings);

  AccessDecision check(const wire::Hello& hello, const transport::PublicKey& player,
                       const transport::PublicKey& server, std::int64_t now_unix_s) const;
  /// Whether a stranger needs anything to get in.
  bool locked() const { return require_ticket_ || !password_.empty() || !allowed_.empty(); }

 private:
  std::string password_;
  bool require_ticket_;
  std::set<transport::PublicKey> allowed_;
  std::vector<transport::PublicKey> issuers_;
  std::map<transport::PublicKey, Role> staff_;
};

}  // namespace pileup::core
