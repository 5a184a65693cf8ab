#include "ui/menus.h"

#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <array>

#include "pileup/base/text.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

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

}  // namespace

void section(std::string_view title) {
  ImGui::Spacing();
  label(title, kDim, Typeface::kBold);
}

void offer(const char* text, MenuChoice choice, MenuChoice& answer, float width) {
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
  const std::size_t index = find_spec(specs, settings.car).value_or(0);
  const float right = ImGui::GetWindowContentRegionMax().x;
  if (ImGui::ArrowButton("previous car", ImGuiDir_Left)) {
    settings.car = specs[(index + specs.size() - 1) % specs.size()].name;
  }
  const std::string name = plain_text(title_of(specs[index]), 24);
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
                      ViewerSettings& settings, const std::string& invite) {
  begin_dialog("Menu", {kMenuWidth, 0});
  if (client) label(fmt::format("{} on {}", scene.level->name, client->session().address), kDim);
  MenuChoice answer = main_button("Carry on", {-1, 36}) ? MenuChoice::kBack : MenuChoice::kNothing;
  if (!invite.empty()) {
    section("FRIENDS JOIN AT");
    label(invite);
    if (ImGui::Button("Copy", {-1, 0})) ImGui::SetClipboardText(invite.c_str());
  }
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
