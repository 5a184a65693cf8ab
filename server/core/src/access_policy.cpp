#include "access_policy.h"

#include <fmt/core.h>

#include "pileup/physics/error.h"
#include "pileup/transport/ticket.h"

namespace pileup::core {
namespace {

std::vector<transport::PublicKey> parse_keys(std::string_view setting,
                                             const std::vector<std::string>& texts) {
  std::vector<transport::PublicKey> keys;
  for (const std::string& text : texts) {
    try {
      keys.push_back(transport::PublicKey::parse(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: entry {}: {}", setting, keys.size() + 1, error.what()));
    }
  }
  return keys;
}

}  // namespace

AccessPolicy::AccessPolicy(const ServerSettings& settings)
    : password_(settings.password),
      require_ticket_(settings.require_ticket),
      issuers_(parse_keys("ticket_issuers", settings.ticket_issuers)) {
  for (const auto& key : parse_keys("allow", settings.allow)) allowed_.insert(key);
  for (const auto& key : parse_keys("moderators", settings.moderators)) {
    staff_[key] = Role::kModerator;
  }
  for (const auto& key : parse_keys("admins", settings.admins)) staff_[key] = Role::kAdmin;
}

AccessDecision AccessPolicy::check(const wire::Hello& hello, const transport::PublicKey& player,
                                   const transport::PublicKey& server,
                                   std::int64_t now_unix_s) const {
  const auto staff = staff_.find(player);
  const Role role = staff == staff_.end() ? Role::kPlayer : staff->second;
  if (!hello.ticket.empty() && !issuers_.empty()) {
    const transport::TicketVerdict ticket =
        transport::check_ticket(hello.ticket, issuers_, player, server, now_unix_s);
    if (ticket.refusal.empty()) return {{}, std::max(role, ticket.role)};
    if (role == Role::kPlayer)
      return {Refusal{transport::Reason::kTicket, std::string(ticket.refusal)}};
  }
  if (role != Role::kPlayer) return {{}, role};
  if (require_ticket_)
    return {Refusal{transport::Reason::kTicket, "this server needs a join ticket"}};
  if (!allowed_.empty() && !allowed_.contains(player)) {
    return {
        Refusal{transport::Reason::kNotAllowed,
                fmt::format("your key, {}, is not on this server's allow list", player.text())}};
  }
  if (!password_.empty() && !transport::secrets_equal(hello.password, password_)) {
    return {Refusal{transport::Reason::kPassword, hello.password.empty()
                                                      ? "this server needs a password"
                                                      : "the password is wrong"}};
  }
  return {};
}

}  // namespace pileup::core
