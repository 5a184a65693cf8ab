#include "downloads.h"

namespace pileup::core {
namespace {

constexpr std::size_t kLargestPieceBytes = 16 << 10;
constexpr std::size_t kSmallestPieceBytes = 1 << 10;

}  // namespace

void Downloads::send(std::span<const std::unique_ptr<ClientConnection>> clients) {
  const ServerOptions& options = context_.options;
  const auto earn = [&](double credit, double kbit) {
    return std::min(credit, 0.0) + kbit * 125 / options.tick_rate;
  };
  credit_ = earn(credit_, options.settings.all_downloads_kbit);
  for (std::size_t visited = 0; visited < clients.size() && credit_ > 0; ++visited) {
    next_ = (next_ + 1) % clients.size();
    ClientConnection* client = clients[next_].get();
    if (!client || client->state != JoinState::kLoading || !client->download.offset) continue;
    client->download.credit = earn(client->download.credit, options.settings.download_kbit);
    send_pieces(*client);
  }
}

void Downloads::send_pieces(ClientConnection& client) {
  const std::string& level = *context_.level->packed;
  ClientConnection::Download& download = client.download;
  transport::Listener& listener = context_.listener;
  download.window.update(context_.clock.now(), listener.backlog(client.connection),
                         listener.stats(client.connection).round_trip_ms,
                         listener.address(client.connection).carrier);
  listener.set_window(client.connection, download.window.bytes());
  // More than is in flight would only hold up later messages, and take memory.
  while (download.offset && download.credit > 0 && credit_ > 0 &&
         listener.backlog(client.connection) < download.window.bytes()) {
    const auto affordable = static_cast<std::size_t>(std::min(download.credit, credit_));
    std::string piece = level.substr(
        *download.offset, std::clamp(affordable, kSmallestPieceBytes, kLargestPieceBytes));
    const std::size_t size = piece.size();
    message_.clear();
    wire::append(wire::LevelPiece{*download.offset, std::move(piece)}, message_);
    download.window.note_queued(message_.size());
    listener.send(client.connection, message_, transport::Delivery::kReliable);

    download.credit -= static_cast<double>(size);
    credit_ -= static_cast<double>(size);
    bytes_sent_ += size;
    client.deadline = context_.clock.now() + kLoadingTime;
    *download.offset += size;
    if (download.offset == level.size()) download.offset.reset();
  }
}

}  // namespace pileup::core
