#include "pileup/sdk/client.h"

#include <deque>
#include <utility>

#include "flat_scene.h"

struct pileup_client {
  explicit pileup_client(const pileup::ClientOptions& wanted) : client(wanted) {}

  pileup::Client client;
  std::shared_ptr<const pileup::Level> level;
  std::uint32_t level_count = 0;
  std::deque<pileup::ChatLine> unread_chat;
  std::deque<pileup::GameMessage> unread_messages;

  // What each call last lent.
  pileup::capi::FlatScene scene;
  std::string server_name;
  pileup::Ending ending;
  pileup::ChatLine line;
  pileup::GameMessage message, field;
  pileup::Choice choice;
  std::vector<const char*> options;
};

namespace pileup::capi {
namespace {

static_assert(PILEUP_DISCONNECTED == static_cast<int>(ClientState::kDisconnected) &&
              PILEUP_FIRE == kButtonFire && PILEUP_PULL == kButtonPull &&
              PILEUP_RESET == kButtonReset && PILEUP_FIRST_CUSTOM_BUTTON == kFirstCustomButton);

Client& client_of(pileup_client* handle) { return need(handle, "client").client; }

/// Refills `unread` only when it is empty, so that the SDK's limit on what waits still holds.
template <class Item>
bool take_next(Client& client, std::vector<Item> (Client::*take)(), std::deque<Item>& unread,
               Item& next) {
  if (unread.empty()) {
    for (Item& item : (client.*take)()) unread.push_back(std::move(item));
  }
  if (unread.empty()) return false;
  next = std::move(unread.front());
  unread.pop_front();
  return true;
}

pileup_message lend_message(const GameMessage& message) {
  return {message.name.c_str(), message.data.c_str(), message.data.size()};
}

}  // namespace

extern "C" {

pileup_status pileup_client_connect(const pileup_client_options* options, pileup_client** client) {
  return guarded([&] {
    pileup_client*& made = cleared(client, "client");
    const pileup_client_options& given = need(options, "options");
    made = new pileup_client({.address = need_text(given.address, "address"),
                              .name = given.name != nullptr ? given.name : ClientOptions{}.name,
                              .car = text_or_empty(given.spec),
                              .spectate = given.spectate,
                              .password = text_or_empty(given.password),
                              .ticket = text_or_empty(given.ticket),
                              .data_dir = text_or_empty(given.data_dir),
                              .predict = !given.no_prediction});
  });
}

void pileup_client_free(pileup_client* client) { delete client; }

pileup_status pileup_client_update(pileup_client* client) {
  return guarded([&] {
    client_of(client).update();
    const std::shared_ptr<const Level> level = client->client.level();
    if (level && std::exchange(client->level, level) != level) ++client->level_count;
  });
}

pileup_status pileup_client_get_session(pileup_client* client, pileup_session* session) {
  return guarded([&] {
    pileup_session& given = cleared(session, "session");
    const Client& source = client_of(client);
    client->server_name = source.session().server_name;
    client->ending = source.ending();
    given = {.state = static_cast<std::int32_t>(source.state()),
             .tick_rate = source.session().tick_rate,
             .player = source.session().player,
             .level_count = client->level_count,
             .rtt_ms = source.stats().rtt_ms,
             .downloaded_bytes = source.download().received_bytes,
             .level_bytes = source.download().total_bytes,
             .server_name = client->server_name.c_str(),
             .ending_code = client->ending.code.c_str(),
             .ending_message = client->ending.message.c_str()};
  });
}

pileup_status pileup_client_trust_new_key(pileup_client* client) {
  return guarded([&] { client_of(client).trust_new_key(); });
}

pileup_status pileup_client_set_input(pileup_client* client, const pileup_input* input) {
  return guarded([&] {
    const pileup_input& given = need(input, "input");
    client_of(client).set_input({from_c(given.controls), given.buttons, from_c(given.aim)});
  });
}

pileup_status pileup_client_get_scene(pileup_client* client, pileup_scene* scene) {
  return guarded([&] {
    pileup_scene& given = cleared(scene, "scene");
    const Scene& source = client_of(client).scene();
    given = client->scene.flatten(source);
  });
}

pileup_status pileup_client_get_level(pileup_client* client, pileup_level** level) {
  return guarded([&] {
    pileup_level*& made = cleared(level, "level");
    const Client& source = client_of(client);
    if (source.level()) made = new pileup_level(source.level(), source.ground());
    return made != nullptr;
  });
}

pileup_status pileup_client_choose_spec(pileup_client* client, const char* spec) {
  return guarded([&] { client_of(client).choose_car(need_text(spec, "spec")); });
}

pileup_status pileup_client_set_spectating(pileup_client* client, bool spectate) {
  return guarded([&] { client_of(client).set_spectating(spectate); });
}

pileup_status pileup_client_send_chat(pileup_client* client, const char* text) {
  return guarded([&] { client_of(client).send_chat(need_text(text, "text")); });
}

pileup_status pileup_client_next_chat(pileup_client* client, pileup_chat_line* line) {
  return guarded([&] {
    pileup_chat_line& given = cleared(line, "line");
    Client& source = client_of(client);
    ChatLine& next = client->line;
    if (!take_next(source, &Client::take_chat, client->unread_chat, next)) return false;
    given = {next.from, next.team, next.name.c_str(), next.text.c_str()};
    return true;
  });
}

pileup_status pileup_client_send_message(pileup_client* client, const pileup_message* message) {
  return guarded([&] {
    const pileup_message& given = need(message, "message");
    // One byte past the limit is enough to be refused.
    const std::size_t size = std::min(given.size, kMaxGameMessageBytes + 1);
    client_of(client).send_message(
        {need_text(given.name, "name"), std::string(need_bytes(given.data, size, "data"))});
  });
}

pileup_status pileup_client_next_message(pileup_client* client, pileup_message* message) {
  return guarded([&] {
    pileup_message& given = cleared(message, "message");
    Client& source = client_of(client);
    if (!take_next(source, &Client::take_messages, client->unread_messages, client->message))
      return false;
    given = lend_message(client->message);
    return true;
  });
}

pileup_status pileup_client_get_field(pileup_client* client, pileup_body body, const char* name,
                                      pileup_message* field) {
  return guarded([&] {
    pileup_message& given = cleared(field, "field");
    const auto value = client_of(client).field(from_c(body), need_text(name, "name"));
    if (value) given = lend_message(client->field = {name, *value});
    return value.has_value();
  });
}

pileup_status pileup_client_get_choice(pileup_client* client, pileup_choice* choice) {
  return guarded([&] {
    pileup_choice& given = cleared(choice, "choice");
    const Choice* asked = client_of(client).choice();
    if (asked == nullptr) return false;
    client->choice = *asked;
    client->options.clear();
    for (const std::string& option : client->choice.options)
      client->options.push_back(option.c_str());
    given = {client->choice.question.c_str(), client->options.data(), client->options.size()};
    return true;
  });
}

pileup_status pileup_client_answer(pileup_client* client, size_t option) {
  return guarded([&] {
    const Choice* asked = client_of(client).choice();
    if (asked == nullptr || *asked != client->choice) {
      throw InputError("option: the choice that pileup_client_get_choice() gave is no longer open");
    }
    client->client.answer(option);
  });
}

}  // extern "C"
}  // namespace pileup::capi
