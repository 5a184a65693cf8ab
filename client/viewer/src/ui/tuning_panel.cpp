#include "ui/tuning_panel.h"

#include <algorithm>
#include <cctype>

#include "app/spec_toml.h"
#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/physics/detail/car_settings.h"
#include "pileup/physics/error.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {
namespace {

constexpr float kTuneInterval = 0.3F;
/// After this long with no change of ours, the server's values are shown again.
constexpr float kTuneSettleSeconds = 2;

void edit_setting(const CarSetting& setting, CarSpec& spec) {
  const std::string key(setting.key);
  float value = setting.get(spec);
  if (bool on = value != 0; setting.is<bool>()) {
    ImGui::Checkbox(key.c_str(), &on);
    value = on;
  } else if (int index = static_cast<int>(value); !setting.choices.empty()) {
    std::string names;
    for (const std::string_view name : setting.choices) names.append(name) += '\0';
    ImGui::Combo(key.c_str(), &index, names.c_str());
    value = static_cast<float>(index);
  } else {
    const bool wide = setting.max > 20 * std::max(setting.get({}), 0.01F);
    ImGui::SliderFloat(key.c_str(), &value, setting.min, setting.max,
                       setting.is<int>() || setting.max > 5000 ? "%.0f" : "%.3f",
                       wide ? ImGuiSliderFlags_Logarithmic : 0);
  }
  setting.set(spec, std::clamp(value, setting.min, setting.max));
  if (ImGui::IsItemHovered()) {
    ImGui::SetTooltip("%s", fmt::format("{}  {}", setting.meaning, setting.unit).c_str());
  }
}

/// Returns whether anything changed.
bool edit_spec(CarSpec& spec) {
  const CarSpec before = spec;
  ImGui::PushItemWidth(190);
  if (!spec.points) {
    std::array size{spec.size.x, spec.size.y, spec.size.z};
    ImGui::DragFloat3("size", size.data(), 0.01F, 0.5F, 12, "%.2f");
    spec.size = {size[0], size[1], size[2]};
  }
  for (const CarSetting& setting : car_settings()) edit_setting(setting, spec);
  ImGui::PopItemWidth();
  return spec != before;
}

}  // namespace

void TuningPanel::draw(const CarSpec& current, Client& client, const std::filesystem::path& folder,
                       float seconds) {
  since_sent_s_ += seconds;
  if (!draft_ || draft_->name != current.name || (!unsent_ && since_sent_s_ > kTuneSettleSeconds)) {
    draft_ = current;
    unsent_ = false;
  }
  ImGui::SetNextWindowPos({screen_size().x - kMargin, kMargin}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({420, screen_size().y - 2 * kMargin - 186});
  ImGui::Begin("tuning", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  label("Tune " + draft_->name, kWhite, Typeface::kBold);
  const bool admin = client.session().role == Role::kAdmin;
  if (!admin) label("Only an admin can change these.", kAccent);
  if (ImGui::Button("Save as TOML")) save(folder);
  if (!note_.empty()) label(note_, kDim);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {8, 3});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {8, 4});
  ImGui::BeginChild("sliders");
  ImGui::BeginDisabled(!admin);
  unsent_ |= edit_spec(*draft_);
  ImGui::EndDisabled();
  ImGui::EndChild();
  ImGui::PopStyleVar(2);
  ImGui::End();

  if (!unsent_ || since_sent_s_ < kTuneInterval) return;
  unsent_ = false;
  since_sent_s_ = 0;
  try {
    client.tune(*draft_);
  } catch (const InputError& error) {
    note_ = error.what();
  }
}

void TuningPanel::save(const std::filesystem::path& folder) {
  std::string name = draft_->name;  // The server's choice, so no part of a path until cleaned.
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return !std::isalnum(c); }, '-');
  const std::filesystem::path file = folder / (name + ".toml");
  try {
    write_file(file, spec_toml(*draft_));
    note_ = "Saved " + file.string();
    log::info("saved {}", file.string());
  } catch (const std::runtime_error& error) {
    note_ = error.what();
  }
}

}  // namespace pileup::viewer::ui
