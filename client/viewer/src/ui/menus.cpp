#include "ui/menus.h"

#include <fmt/core.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

constexpr float kConnectWidth = 420;
constexpr std::array<Colour, 10> kSwatches{{{226, 44, 36},
                                            {250, 124, 24},
                                            {250, 200, 30},
                                            {110, 200, 50},
                                            {20, 150, 100},
                                            {30, 190, 214},
                                            {36, 100, 230},
                                            {146, 72, 214},
                                            {240, 240, 236},
                                            {52, 54, 60}}};

void section(std::string_view title) {
  ImGui::Spacing();
  label(title, kDim, Typeface::kBold);
}

/// Makes `choice` the answer if the button is pressed.
void offer(const char* text, MenuChoice choice, MenuChoice& answer, float width = -1) {
  if (ImGui::Button(text, {width, 36})) answer = choice;
}

void choose_colour(ViewerSettings& settings) {
  const float side = (ImGui::GetContentRegionAvail().x + 6) / kSwatches.size() - 6;
  for (const Colour& swatch : kSwatches) {
    if (&swatch != kSwatches.data()) ImGui::SameLine(0, 6);
    ImGui::PushID(&swatch);
    if (ImGui::ColorButton("", ImGui::ColorConvertU32ToFloat4(to_imgui(swatch)),
                           ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop,
                           {side, 26})) {
      settings.colour = swatch;
    }
    ImGui::PopID();
    if (settings.colour != swatch) continue;
    ImGui::GetWindowDrawList()->AddRect(ImGui::GetItemRectMin() - ImVec2{2, 2},
                                        ImGui::GetItemRectMax() + ImVec2{2, 2}, kWhite, 7, 0, 2);
  }
}

void choose_car(ViewerSettings& settings, const std::vector<CarSpec>& specs) {
  if (specs.empty()) return;
  const auto found = std::find_if(specs.begin(), specs.end(),
                                  [&](const CarSpec& spec) { return spec.name == settings.car; });
  const std::size_t index = found == specs.end() ? 0 : found - specs.begin();
  const float right = ImGui::GetWindowContentRegionMax().x;
  if (ImGui::ArrowButton("previous car", ImGuiDir_Left)) {
    settings.car = specs[(index + specs.size() - 1) % specs.size()].name;
  }
  const std::string name = plain_text(specs[index].name, 24);
  ImGui::SameLine((ImGui::GetWindowWidth() - measure(name, {Typeface::kBold}).x) / 2);
  label(name, kWhite, Typeface::kBold);
  ImGui::SameLine(right - ImGui::GetFrameHeight());
  if (ImGui::ArrowButton("next car", ImGuiDir_Right)) {
    settings.car = specs[(index + 1) % specs.size()].name;
  }
  const std::string summary = spec_summary(specs[index]);
  ImGui::SetCursorPosX((ImGui::GetWindowWidth() - measure(summary, {}).x) / 2);
  label(summary, kDim);
}

/// Returns whether Enter was pressed in it.
bool text_field(const char* hint, std::string& text, float width, bool focus, bool secret) {
  ImGui::PushID(hint);
  ImGui::SetNextItemWidth(width);
  if (focus) ImGui::SetKeyboardFocusHere();
  const bool entered = ImGui::InputTextWithHint("##field", hint, &text,
                                                ImGuiInputTextFlags_EnterReturnsTrue |
                                                    ImGuiInputTextFlags_AutoSelectAll |
                                                    (secret ? ImGuiInputTextFlags_Password : 0));
  ImGui::PopID();
  return entered;
}

/// Returns whether it was clicked. `status` is null for a server that has not answered.
bool server_row(const std::string& address, const FoundServer* status) {
  ImGui::PushID(address.c_str());
  const bool clicked = ImGui::Button("##server", {-1, 46});
  ImGui::PopID();
  const auto put = [](ImVec2 at, const std::string& text, const Pen& pen) {
    at.x -= measure(text, pen).x * pen.align;
    ImGui::GetWindowDrawList()->AddText(font(pen.face), pen.size, at, pen.colour, text.c_str());
  };
  const ImVec2 left = ImGui::GetItemRectMin() + ImVec2{10, 6};
  const ImVec2 right{ImGui::GetItemRectMax().x - 10, left.y}, below{0, 19};
  put(left, plain_text(status && !status->name.empty() ? status->name : address, 28),
      {Typeface::kBold});
  if (!status) {
    put(left + below, "No answer", {Typeface::kText, 14, kDim});
    return clicked;
  }
  put(left + below,
      plain_text(fmt::format("{}, {}{}", status->level, status->mode,
                             status->needs_password ? ", password" : ""),
                 36),
      {Typeface::kText, 14, kDim});
  put(right, fmt::format("{}/{}", status->players, status->max_players),
      {Typeface::kText, 17, kWhite, 1});
  put(right + below, fmt::format("{}{:.0f} ms", status->on_lan ? "LAN, " : "", status->rtt_ms),
      {Typeface::kText, 14, kGood, 1});
  return clicked;
}

/// The address that was clicked, if any.
std::optional<std::string> server_list(const ViewerSettings& settings,
                                       std::span<const FoundServer> found) {
  std::vector<std::string> addresses = settings.recent;
  for (const FoundServer& server : found) {
    if (std::find(addresses.begin(), addresses.end(), server.address) != addresses.end()) continue;
    addresses.push_back(server.address);
  }
  std::optional<std::string> clicked;
  ImGui::BeginChild("servers", {0, -46}, false, ImGuiWindowFlags_NavFlattened);
  for (const std::string& address : addresses) {
    const auto status = std::find_if(found.begin(), found.end(),
                                     [&](const FoundServer& s) { return s.address == address; });
    if (server_row(address, status == found.end() ? nullptr : &*status)) clicked = address;
  }
  if (addresses.empty()) label("None yet. Start one with pileup-server.", faded(kDim, 0.7F));
  ImGui::EndChild();
  return clicked;
}

void draw_problem(const std::string& problem) {
  const Pen pen{Typeface::kText, 17, kWhite, 0, screen_size().x - kConnectWidth - 4 * kMargin - 8};
  const ImVec2 at{kConnectWidth + kMargin, kMargin};
  draw_panel(at, measure(problem, pen) + ImVec2{2 * kMargin, 28}, IM_COL32(150, 30, 26, 235));
  write(at + ImVec2{kMargin, 14}, problem, pen);
}

void draw_logo() {
  const ImVec2 at = ImGui::GetCursorScreenPos() - ImVec2{0, 6};
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float split = measure("PILE", {Typeface::kFigures, 72}).x;
  list.AddText(font(Typeface::kFigures), 72, at, kWhite, "PILE");
  list.AddText(font(Typeface::kFigures), 72, at + ImVec2{split, 0}, kAccent, "UP");
  list.AddText(font(Typeface::kText), 14,
               at + ImVec2{measure("PILEUP", {Typeface::kFigures, 72}).x + 8, 46}, kDim,
               std::string(version()).c_str());
  ImGui::Dummy({0, 58});
}

}  // namespace

void ConnectForm::prepare() {
  if (address.empty()) address = "localhost";
  if (address != last_address && password == last_password) password.clear();
  last_address = address;
  last_password = password;
}

MenuChoice connect_screen(ConnectForm& form, ViewerSettings& settings,
                          std::span<const FoundServer> found) {
  if (!form.problem.empty()) draw_problem(form.problem);
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({kConnectWidth, screen_size().y});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin("connect", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  draw_logo();
  section("DRIVER");
  text_field("Name", settings.name, -1, false, false);
  settings.name = plain_text(settings.name, kMaxNameBytes);
  choose_colour(settings);
  choose_car(settings, built_in_specs());

  section("SERVER");
  const auto focus = std::exchange(form.focus, ConnectForm::FormField::kNone);
  bool connect =
      text_field("localhost", form.address, -118, focus == ConnectForm::FormField::kAddress, false);
  ImGui::SameLine();
  connect |= main_button("Connect", {-1, 0});
  connect |=
      text_field("Password", form.password, 123, focus == ConnectForm::FormField::kPassword, true);
  ImGui::SameLine();
  connect |= text_field("Ticket", form.ticket, -118, false, true);
  ImGui::SameLine();
  ImGui::Checkbox("Watch", &form.spectate);

  section("RECENT AND NEARBY");
  if (const auto address = server_list(settings, found)) {
    form.address = *address;
    connect = true;
  }
  MenuChoice answer = connect ? MenuChoice::kConnect : MenuChoice::kNothing;
  offer("Settings", MenuChoice::kSettings, answer, 182);
  ImGui::SameLine();
  offer("Quit", MenuChoice::kQuit, answer);
  ImGui::End();
  return answer;
}

MenuChoice progress_dialog(const Client& client) {
  const bool downloading = client.state() == ClientState::kDownloading;
  begin_dialog(downloading                                ? "Loading the level"
               : client.state() == ClientState::kResuming ? "Reconnecting"
                                                          : "Connecting",
               {460, 0});
  const DownloadProgress progress = client.download();
  label(downloading ? progress.level : client.session().address, kDim);
  if (downloading && progress.total_bytes > 0) {
    const auto received = static_cast<float>(progress.received_bytes);
    const auto total = static_cast<float>(progress.total_bytes);
    ImGui::ProgressBar(received / total, {-1, 10}, "");
    label(fmt::format("{:.2f} of {:.2f} MB", received / 1e6, total / 1e6), kDim);
  }
  MenuChoice answer = MenuChoice::kNothing;
  offer("Cancel", MenuChoice::kLeave, answer);
  ImGui::End();
  return answer;
}

MenuChoice key_changed_dialog(const Ending& ending) {
  begin_dialog("This server's key has changed", {640, 0});
  label(ending.message, kBad);
  label("Nothing has been sent to it. Trusting the new key replaces the old one for you.");
  ImGui::Spacing();
  MenuChoice answer =
      main_button("Stay away", {292, 36}) ? MenuChoice::kLeave : MenuChoice::kNothing;
  ImGui::SameLine();
  offer("Trust the new key", MenuChoice::kTrustKey, answer);
  ImGui::End();
  return answer;
}

MenuChoice pause_menu(const Client* client, const Scene& scene, bool spectating,
                      ViewerSettings& settings) {
  begin_dialog("Menu", {kConnectWidth, 0});
  if (client) label(fmt::format("{} on {}", scene.level->name, client->session().address), kDim);
  MenuChoice answer = main_button("Carry on", {-1, 36}) ? MenuChoice::kBack : MenuChoice::kNothing;
  if (client) {
    section("YOUR CAR");
    choose_colour(settings);
    choose_car(settings, scene.specs);
    ImGui::Spacing();
    offer(spectating ? "Drive" : "Watch", MenuChoice::kSpectate, answer);
  }
  offer("Settings", MenuChoice::kSettings, answer);
  offer(client ? "Leave the server" : "Close the replay", MenuChoice::kLeave, answer);
  offer("Quit", MenuChoice::kQuit, answer);
  ImGui::End();
  return answer;
}

}  // namespace pileup::viewer::ui
