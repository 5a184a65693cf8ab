#include <SDL_scancode.h>

#include "ui/menus.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {
namespace {

void draw_general_settings(ViewerSettings& settings) {
  const auto slider = [](const char* name, float& value, float low, float high,
                         const char* format) {
    ImGui::SliderFloat(name, &value, low, high, format, ImGuiSliderFlags_AlwaysClamp);
  };
  ImGui::PushItemWidth(400);
  if (ImGui::BeginCombo("Graphics",
                        kQualityNames[static_cast<std::size_t>(settings.quality)].data())) {
    for (std::size_t i = 0; i < kQualityNames.size(); ++i) {
      if (ImGui::Selectable(kQualityNames[i].data())) settings.quality = static_cast<Quality>(i);
    }
    ImGui::EndCombo();
  }
  slider("Field of view", settings.field_of_view, ViewerSettings::kLeastFieldOfView,
         ViewerSettings::kMostFieldOfView, "%.0f degrees");
  // Not a slider, which would move from under the pointer as it took effect.
  ImGui::DragFloat("Size of the display", &settings.ui_scale, 0.001F, ViewerSettings::kLeastUiScale,
                   ViewerSettings::kMostUiScale, "%.2f", ImGuiSliderFlags_AlwaysClamp);
  slider("Volume", settings.volume, 0, 1, "%.2f");
  ImGui::PopItemWidth();
  ImGui::Checkbox("Full screen", &settings.full_screen);
  ImGui::Checkbox("Name tags", &settings.name_tags);
  ImGui::Checkbox("Arrows for cars alongside", &settings.arrows);
  ImGui::Checkbox("Miles per hour", &settings.miles);
}

}  // namespace

MenuChoice SettingsScreen::draw(ViewerSettings& settings, const SteeringWheel& wheel) {
  begin_dialog("Settings", {800, 620});
  if (ImGui::BeginTabBar("pages")) {
    const auto page = [](const char* title, const auto& draw_page) {
      if (!ImGui::BeginTabItem(title)) return;
      ImGui::BeginChild("page", {0, -46}, false, ImGuiWindowFlags_NavFlattened);
      draw_page();
      ImGui::EndChild();
      ImGui::EndTabItem();
    };
    page("Picture and sound", [&] { draw_general_settings(settings); });
    page("Controls", [&] { draw_controls(settings); });
    page("Gamepad and wheel", [&] { wheel_page_.draw(settings.devices, wheel); });
    ImGui::EndTabBar();
  }
  const bool done = main_button("Done", {160, 36});
  if (done) wheel_page_ = {};
  if (listening_) {
    ImGui::SameLine(0, 20);
    label("Press a key or button. Delete clears it, and Escape cancels.", kAccent);
  }
  ImGui::End();
  return done ? MenuChoice::kBack : MenuChoice::kNothing;
}

void SettingsScreen::draw_controls(ViewerSettings& settings) {
  for (std::size_t i = 0; i < kActionCount; ++i) {
    const auto action = static_cast<Action>(i);
    ImGui::AlignTextToFramePadding();
    label(action_label(action));
    for (std::size_t slot = 0; slot < settings.bindings[action].size(); ++slot) {
      ImGui::SameLine(220 + 174.0F * slot);
      ImGui::PushID(static_cast<int>(i * 4 + slot));
      const bool waiting = listening_ == std::pair{action, slot};
      const std::string name = control_name(settings.bindings[action][slot]) + " ###binding";
      if (waiting ? main_button("...###binding", {166, 0})
                  : ImGui::Button(name.c_str(), {166, 0})) {
        listening_ = {action, slot};
      }
      ImGui::PopID();
    }
  }
  if (ImGui::Button("Restore the defaults")) settings.bindings = {};
}

void SettingsScreen::hear(DeviceControl control, ViewerSettings& settings) {
  const auto is_key = [&](int code) {
    return control == DeviceControl{DeviceControl::Hardware::kKey, code};
  };
  if (!listening_ || control_name(control).empty()) return;
  if (!is_key(SDL_SCANCODE_ESCAPE)) {
    settings.bindings.bind(listening_->first, listening_->second,
                           is_key(SDL_SCANCODE_DELETE) ? DeviceControl{} : control);
  }
  listening_.reset();
}

}  // namespace pileup::viewer::ui
