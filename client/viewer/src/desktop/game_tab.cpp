#include "desktop/game_tab.h"

#include <fmt/format.h>
#include <imgui.h>

#include <nlohmann/json.hpp>

#include "desktop/widgets.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/transport/address.h"
#include "ui/theme.h"

namespace pileup::viewer {
namespace {

constexpr int kMostOpponents = 40;
constexpr float kGameLabelWidth = 130;

void begin_game_row(const char* title) {
  ImGui::AlignTextToFramePadding();
  ui::label(title);
  ImGui::SameLine(kGameLabelWidth);
  ImGui::SetNextItemWidth(-1);
}

/// The empty name stands for the level's own choice.
void choose_name(const char* id, std::string& chosen, const std::vector<std::string>& names) {
  const auto shown = [](const std::string& name) {
    return name.empty() ? std::string("the level's own")
                        : std::filesystem::path(name).filename().string();
  };
  if (!ImGui::BeginCombo(id, shown(chosen).c_str(), ImGuiComboFlags_HeightLarge)) return;
  for (const std::string& name : names)
    if (ImGui::Selectable(shown(name).c_str(), name == chosen)) chosen = name;
  ImGui::EndCombo();
}

std::string last_line(std::string_view text) {
  text = trimmed(text, "\n");
  return text.empty() ? "the server stopped" : plain_text(text.substr(text.rfind('\n') + 1), 400);
}

}  // namespace

GameTab::GameTab(const ViewerOptions& options)
    : options_(options), folder_(options.client.data_dir) {}

void GameTab::read_choices(ConnectForm& form) {
  if (folder_.empty()) throw std::runtime_error("there is no folder for a server; give --data");
  if (!std::exchange(has_asked_, true))
    asking_.emplace(std::vector<std::string>{"games", "--json"}, folder_ / "games.json");
  if (!asking_ || !asking_->has_ended()) return;
  const std::string output = asking_->output();
  asking_.reset();
  try {
    const nlohmann::json games = nlohmann::json::parse(output);
    levels_ = games.at("levels").get<std::vector<std::string>>();
    modes_ = games.at("modes").get<std::vector<std::string>>();
    modes_.insert(modes_.begin(), "");
  } catch (const nlohmann::json::exception&) {
    form.problem = last_line(output);
  }
}

void GameTab::start(const ViewerSettings& settings, const std::string& password) {
  // A game alone has a folder of its own, so that no setting made for guests applies to it.
  const std::filesystem::path data = folder_ / (hosting_ ? "server" : "solo");
  const ClientOptions& client = options_.client;
  std::vector<std::string> arguments{
      level_,
      "--data=" + data.string(),
      "--record",
      fmt::format("--cars={}", opponents_),
      "--seats=0",
      "--admins=" + player_key(client.key_file.empty() ? folder_ / "player.key" : client.key_file),
      "--name=" + settings.name + "'s game",
      "--log-level=info",
      "--log-format=text"};
  if (!mode_.empty()) arguments.push_back("--mode=" + mode_);
  if (!hosting_)
    arguments.insert(arguments.end(),
                     {"--bind=127.0.0.1", "--port=0", "--admin-port=0", "--web=false"});
  // Other users of the machine could read the password on a command line.
  server_.emplace(std::move(arguments), data / "server.log",
                  std::vector{"PILEUP_PASSWORD=" + (hosting_ ? password : "")});
}

void GameTab::draw(ConnectForm& form, const ViewerSettings& settings, bool hosting) {
  begin_game_row("Level");
  choose_name("##level", level_, levels_);
  begin_game_row("Mode");
  choose_name("##mode", mode_, modes_);
  begin_game_row("Opponents");
  ImGui::SliderInt("##opponents", &opponents_, 0, kMostOpponents, "%d",
                   ImGuiSliderFlags_AlwaysClamp);
  if (hosting) {
    begin_game_row("Password");
    ui::text_field("None", password_, -1, false, true);
  }
  const bool pressed = ui::main_button(server_   ? "Starting"
                                       : hosting ? "Host the game"
                                                 : "Drive",
                                       {-1, 36});
  try {
    read_choices(form);
    if (!pressed || server_) return;
    hosting_ = hosting;
    start(settings, password_);
  } catch (const std::runtime_error& error) {
    form.problem = error.what();
  }
}

bool GameTab::update(ConnectForm& form) {
  if (!server_) return false;
  const std::optional<std::string> bound = server_->logged_after("listening on ");
  if (server_->has_ended()) {
    form.problem = last_line(server_->output());
    log::warn("{}", form.problem);
    server_.reset();
    return false;
  }
  if (!bound) return false;
  const transport::Address address = transport::parse_address(*bound);
  form.own_server = true;
  form.address = (address.is_any() ? transport::Address::loopback(address.port) : address).text();
  form.ticket.clear();
  if (!hosting_) return true;
  const std::optional<std::string> page = server_->logged_after("web on ");
  form.invite = page ? "http://" + address_for_friends(*page) : address_for_friends(*bound);
  log::info("friends join at {}", form.invite);
  return true;
}

}  // namespace pileup::viewer
