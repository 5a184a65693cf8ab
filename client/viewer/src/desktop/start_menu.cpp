// A desktop's start screen.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "app/start_screen.h"
#include "desktop/game_tab.h"
#include "desktop/server_search.h"
#include "desktop/widgets.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "ui/theme.h"

namespace pileup::viewer {
namespace {

constexpr std::size_t kMostReplaysShown = 100;
/// Leaves room for the buttons at the foot of the menu.
constexpr float kMenuFootHeight = 46;

struct ReplayEntry {
  std::filesystem::file_time_type time;
  std::filesystem::path file;
  std::uintmax_t bytes = 0;
};

/// Newest first.
std::vector<ReplayEntry> find_replays(const std::filesystem::path& data_dir) {
  std::vector<ReplayEntry> found;
  if (data_dir.empty()) return found;
  std::error_code ignored;
  for (const char* folder : {"replays", "solo/replays", "server/replays"}) {
    for (const auto& entry : std::filesystem::directory_iterator(data_dir / folder, ignored)) {
      if (entry.path().extension() == ".replay")
        found.push_back({entry.last_write_time(ignored), entry.path(), entry.file_size(ignored)});
    }
  }
  std::ranges::sort(found, std::greater{}, &ReplayEntry::time);
  found.resize(std::min(found.size(), kMostReplaysShown));
  return found;
}

/// Returns whether it was new.
bool append_new(std::vector<std::string>& list, const std::string& address) {
  if (std::ranges::count(list, address) != 0) return false;
  list.push_back(address);
  return true;
}

std::vector<std::string> known_servers(const ViewerSettings& settings) {
  std::vector<std::string> addresses = settings.favourites;
  for (const std::string& address : settings.recent) append_new(addresses, address);
  return addresses;
}

/// `status` is null for a server that has not answered.
bool server_row(const std::string& address, const FoundServer* status) {
  constexpr float kWidth = -44;
  if (status == nullptr) return ui::list_row(address, kWidth, address, "No answer");
  return ui::list_row(address, kWidth, status->name.empty() ? address : status->name,
                      fmt::format("{}, {}{}", status->level, status->mode,
                                  status->needs_password ? ", password" : ""),
                      fmt::format("{}/{}", status->players, status->max_players),
                      fmt::format("{}{:.0f} ms", status->on_lan ? "LAN, " : "", status->rtt_ms));
}

void favourite_button(const std::string& address, std::vector<std::string>& favourites) {
  const bool kept = std::ranges::count(favourites, address) != 0;
  ImGui::PushID(address.c_str());
  const bool clicked = ImGui::Button("##favourite", {-1, 46});
  ImGui::PopID();
  if (ImGui::IsItemHovered()) ImGui::SetTooltip("Favourite");
  const ImVec2 middle = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) * 0.5F;
  const auto corner = [&](int number) {
    const float angle = kPi * static_cast<float>(number) / 5,
                reach = number % 2 == 0 ? 11.0F : 4.5F;
    return middle + ImVec2{std::sin(angle), -std::cos(angle)} * reach;
  };
  for (int tip = 0; tip < 10; tip += 2) {
    ImGui::GetWindowDrawList()->AddQuadFilled(middle, corner(tip - 1), corner(tip), corner(tip + 1),
                                              kept ? ui::kAccent : IM_COL32(96, 106, 126, 255));
  }
  if (clicked && std::erase(favourites, address) == 0 &&
      favourites.size() < ViewerSettings::kMostFavourites)
    favourites.push_back(address);
}

class StartMenu final : public StartScreen {
 public:
  StartMenu(const ViewerOptions& options, ViewerSettings& settings)
      : options_(options), settings_(settings), game_(options) {
    search_anew();
  }

  ui::MenuChoice draw(ConnectForm& form, float seconds) override {
    if (!form.problem.empty()) ui::draw_problem(form.problem);
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize({ui::kMenuWidth, ui::screen_size().y});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::Begin("start", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    ui::draw_logo();
    ui::text_field("Name", settings_.name, -1);
    settings_.name = plain_text(settings_.name, kMaxNameBytes);
    ui::choose_colour(settings_);
    ui::choose_car(settings_, built_in_specs());
    draw_tabs();

    ui::MenuChoice answer = ui::MenuChoice::kNothing;
    if (tab_ == MenuTab::kJoin) {
      if (draw_join(form, seconds)) answer = ui::MenuChoice::kConnect;
    } else if (tab_ == MenuTab::kReplays) {
      if (draw_replays(form)) answer = ui::MenuChoice::kOpenReplay;
    } else {
      game_.draw(form, settings_, tab_ == MenuTab::kHost);
    }
    if (game_.update(form)) answer = ui::MenuChoice::kConnect;
    ImGui::SetCursorPosY(ImGui::GetWindowContentRegionMax().y - 36);
    ui::offer("Settings", ui::MenuChoice::kSettings, answer, 182);
    ImGui::SameLine();
    ui::offer("Quit", ui::MenuChoice::kQuit, answer);
    ImGui::End();
    return answer;
  }

 private:
  enum class MenuTab : std::uint8_t { kPlay, kHost, kJoin, kReplays };

  void search_anew() {
    rows_ = known_servers(settings_);
    search_.emplace(known_servers(settings_), options_.search_lan);
    if (!settings_.server_list.empty()) search_->add_list(settings_.server_list);
  }

  void draw_tabs() {
    ImGui::Spacing();
    for (const auto& [tab, title] : {std::pair{MenuTab::kPlay, "Play"},
                                     {MenuTab::kHost, "Host"},
                                     {MenuTab::kJoin, "Join"},
                                     {MenuTab::kReplays, "Replays"}}) {
      if (tab != MenuTab::kPlay) ImGui::SameLine();
      const ImVec2 size{87, 36};
      const bool pressed = ImGui::Button(title, size);
      const ImVec2 corner = ImGui::GetItemRectMax();
      if (tab == tab_)
        ImGui::GetWindowDrawList()->AddRectFilled(corner - ImVec2{size.x, 4}, corner, ui::kAccent,
                                                  2);
      if (pressed) tab_ = tab;
      if (pressed && tab == MenuTab::kReplays) replays_ = find_replays(options_.client.data_dir);
    }
    ImGui::Spacing();
  }

  bool draw_join(ConnectForm& form, float seconds) {
    using Field = ConnectForm::FormField;
    const Field focus = std::exchange(form.focus, Field::kNone);
    bool connect = ui::text_field("localhost", form.address, -118, focus == Field::kAddress);
    ImGui::SameLine();
    connect |= ui::main_button("Connect", {-1, 0});
    connect |= ui::text_field("Password", form.password, 123, focus == Field::kPassword, true);
    ImGui::SameLine();
    connect |= ui::text_field("Ticket", form.ticket, -118, false, true);
    ImGui::SameLine();
    ImGui::Checkbox("Watch", &form.spectate);
    if (ui::text_field("A server list's URL, then Enter", settings_.server_list, -1)) search_anew();
    connect |= draw_servers(form, search_->update(seconds));
    return connect;
  }

  bool draw_servers(ConnectForm& form, const std::vector<FoundServer>& found) {
    for (const FoundServer& server : found)
      if (append_new(rows_, server.address)) log::debug("found {}", server.address);
    bool chosen = false;
    ImGui::BeginChild("servers", {0, -kMenuFootHeight}, false, ImGuiWindowFlags_NavFlattened);
    if (!search_->list_problem().empty()) ui::label(search_->list_problem(), ui::kBad);
    for (const std::string& address : rows_) {
      const auto status = std::ranges::find(found, address, &FoundServer::address);
      if (server_row(address, status == found.end() ? nullptr : &*status)) {
        form.address = address;
        chosen = true;
      }
      ImGui::SameLine();
      favourite_button(address, settings_.favourites);
    }
    if (rows_.empty()) ui::label("No servers yet. Play and Host start one.", ui::kDim);
    ImGui::EndChild();
    return chosen;
  }

  bool draw_replays(ConnectForm& form) const {
    bool chosen = false;
    ImGui::BeginChild("replays", {0, -kMenuFootHeight}, false, ImGuiWindowFlags_NavFlattened);
    for (const ReplayEntry& replay : replays_) {
      const std::time_t time = std::chrono::system_clock::to_time_t(
          std::chrono::file_clock::to_sys(std::chrono::floor<std::chrono::seconds>(replay.time)));
      std::tm local{};
      localtime_r(&time, &local);
      if (!ui::list_row(replay.file, -1, fmt::format("{:%Y-%m-%d %H:%M}", local),
                        replay.file.stem(),
                        fmt::format("{:.1f} MB", static_cast<double>(replay.bytes) / 1e6)))
        continue;
      form.replay = replay.file;
      chosen = true;
    }
    ui::label("Games from Play and Host are recorded. Drop any other replay on this window.",
              ui::kDim);
    ImGui::EndChild();
    return chosen;
  }

  const ViewerOptions& options_;
  ViewerSettings& settings_;
  MenuTab tab_ = MenuTab::kJoin;
  GameTab game_;
  std::optional<ServerSearch> search_;
  std::vector<std::string> rows_;  ///< Only grows, so that none moves under the pointer.
  std::vector<ReplayEntry> replays_;
};

}  // namespace

std::unique_ptr<StartScreen> make_start_screen(const ViewerOptions& options,
                                               ViewerSettings& settings) {
  return std::make_unique<StartMenu>(options, settings);
}

}  // namespace pileup::viewer
