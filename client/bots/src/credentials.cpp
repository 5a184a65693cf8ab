#include "pileup/bots/credentials.h"

#include <fmt/format.h>

#include <sstream>

#include "pileup/base/files.h"
#include "pileup/physics/error.h"
#include "pileup/transport/ticket.h"

namespace pileup::bots {

Credentials::Credentials(std::filesystem::path key_dir, const std::filesystem::path& tickets)
    : key_dir_(std::move(key_dir)) {
  if (tickets.empty()) return;
  constexpr std::size_t kMaxTicketFileBytes = 64 << 20;
  std::istringstream lines(read_file(tickets, kMaxTicketFileBytes));
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    std::string ticket;
    if (!(std::istringstream(line) >> ticket) || ticket.starts_with('#')) continue;
    try {
      tickets_[transport::read_ticket(ticket).player.text()] = ticket;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", tickets.string(), number, error.what()));
    }
  }
}

std::filesystem::path Credentials::key_file(std::uint32_t bot) const {
  return key_dir_ / fmt::format("bot-{}.key", bot);
}

std::string Credentials::key(std::uint32_t bot) const { return player_key(key_file(bot)); }

void Credentials::equip(std::uint32_t bot, ClientOptions& options) const {
  if (key_dir_.empty()) return;
  options.data_dir = key_dir_;
  options.key_file = key_file(bot);
  if (tickets_.empty()) return;
  if (const auto ticket = tickets_.find(key(bot)); ticket != tickets_.end()) {
    options.ticket = ticket->second;
  }
}

}  // namespace pileup::bots
